-- Holds a backup's lease on an experiment; see ledger.lua for what the lease does.
-- call: id; step ('begin', 'renew' or 'end'); lease (milliseconds).
-- Outcomes: {'ok', the server}, at 'begin' with the state, totals, periods, documents and history
--   | {'busy'} if another backup runs | {'conflict'} if the lease was lost | {'missing'}
--include state breaks
if not state then return {'missing'} end
local held = state.backup_until > now
if call.step == 'begin' then
  if held then return {'busy'} end
elseif not held or state.backup ~= call.id then
  return {'conflict'}
end

write_even_if_full()
if call.step ~= 'renew' then command('UNLINK', SHADOW) end
state.backup, state.backup_until = call.id, now + call.lease
if call.step == 'end' then state.backup, state.backup_until = '', 0 end
save_state()
if call.step ~= 'begin' then return {'ok', this_server()} end
return {
  'ok', this_server(), stored_state, command('GET', TOTALS), command('GET', PERIODS) or '',
  command('HGETALL', DOCUMENTS), command('LRANGE', HISTORY, 0, -1),
}
