-- One stream entry holds a whole call's events. Its id is the number of its last event, so a
-- reader can tell exactly how many it has missed. `kind` is 'd' (decisions) or 'r' (rewards).
local function append_log(kind, events)
  if #events == 0 then return end
  state.logged = state.logged + #events
  if state.log_size == 0 then return end
  command(
    'XADD', LOG, 'MINID', '~', string.format('%d', math.max(0, state.logged - state.log_size + 1)),
    string.format('%d-0', state.logged), 't', string.format('%d', now), kind, table.concat(events))
end
