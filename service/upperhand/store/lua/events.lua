-- Reads the log entries that hold the events after number call.after, or from the start if the
-- reader's call.run is over. It stops at about call.limit events.
-- Outcomes: {'ok', revision, where it started, events ever logged, entries} | {'missing'}
--include state
if not state then return {'missing'} end
local after = call.run == state.run and math.min(call.after, state.logged) or 0
local entries, reached, first = {}, after, nil
repeat
  local page = command('XRANGE', LOG, string.format('%d', reached + 1), '+', 'COUNT', 10)
  for _, entry in ipairs(page) do
    entries[#entries + 1], reached = entry, tonumber(entry[1]:match('%d+'))
    first = first or reached
  end
until #page == 0 or reached - first >= call.limit
return {'ok', state.revision, after, state.logged, entries}
