-- Creates, updates or resets an experiment, if it is still at call.revision ('' for none).
-- ARGV[2]: the configuration. ARGV[3]: the history entry. Both are JSON, and opaque here.
-- call: fresh (a blank state, to create or reset); settings (fields of the state to set);
--   joining (arms added or resumed); empty_holdout (refuse if the holdout has pulls).
-- Outcomes: {'ok'} | {'conflict'}
--include state counts
if call.revision ~= (state and state.revision or '') then return {'conflict'} end
local held_out = state and read_at(TOTALS, 0, TOTAL, TOTAL_BYTES) or 0
if call.empty_holdout and held_out > 0 then return {'conflict'} end

local MOST_HISTORY = 1000
command('RPUSH', HISTORY, string.format('%d ', now) .. ARGV[3])
command('LTRIM', HISTORY, -MOST_HISTORY, -1)

local arms = call.settings.arms
if call.fresh then
  command('UNLINK', TOTALS, PERIODS, LEDGER, SHADOW, LOG, DOCUMENTS, EVEN_REQUESTS, ODD_REQUESTS)
  call.fresh.created_at = state and state.created_at or now
  state = call.fresh
  command('SET', TOTALS, string.rep('\0', (arms + 1) * TOTAL_BYTES))
elseif arms > state.arms then
  command('APPEND', TOTALS, string.rep('\0', (arms - state.arms) * TOTAL_BYTES))
  local narrow, width, rows = command('GET', PERIODS), row_bytes(state.arms), {}
  local padding = string.rep('\0', row_bytes(arms) - width)
  for row = 1, state.periods do rows[row] = narrow:sub((row - 1) * width + 1, row * width) .. padding end
  command('SET', PERIODS, table.concat(rows))
end
for name, value in pairs(call.settings) do state[name] = value end

for _, arm in ipairs(call.joining) do
  local totalled = total(arm + 1)
  totalled[JOINED_AT], totalled[PULLS_AT_JOIN] = state.sequence - held_out, totalled[PULLS]
end
save_counts()
if state.log_size == 0 then command('UNLINK', LOG) end
-- Arms are compared within a period, which must therefore not span a change.
state.sealed = true
command('HSET', DOCUMENTS, 'config', ARGV[2])
save_state()
return {'ok'}
