-- Sends the "PATH BODY" lines of a file in turn. Arguments: the file, and the serving key.
local requests, sent = {}, 0

function init(args)
  local headers = {["Content-Type"] = "application/json", Authorization = "Bearer " .. args[2]}
  for line in io.lines(args[1]) do
    local path, body = line:match("(%S+) (.*)")
    requests[#requests + 1] = wrk.format("POST", path, headers, body)
  end
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format("RESULT %d %d %d %d", summary.requests, summary.duration, latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
