-- What a worker needs to catch up, less what it has: it holds call.revision of the configuration
-- and the archive up to call.first_period. call.detail asks for 1 totals, 2 periods as well.
local function snapshot()
  local changed = call.revision ~= state.revision
  local periods = call.detail >= 2
  local archive = periods and (changed or call.first_period ~= state.first_period)
  return {
    'snapshot', now, stored_state,
    changed and command('HGET', DOCUMENTS, 'config'),
    call.detail >= 1 and command('GET', TOTALS),
    periods and (command('GET', PERIODS) or ''),
    archive and (command('HGET', DOCUMENTS, 'archive') or ''),
  }
end
