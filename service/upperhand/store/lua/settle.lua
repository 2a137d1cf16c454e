-- Swaps the oldest call.periods periods, whose windows have closed, for the archive (ARGV[2])
-- and timeline (ARGV[3]) that a worker folded them into. call: revision, first_period, periods.
-- Outcomes: {'ok'} | {'conflict'} if another worker or a change came first
--include state counts
if not state or call.revision ~= state.revision or call.first_period ~= state.first_period then
  return {'conflict'}
end
command('HSET', DOCUMENTS, 'archive', ARGV[2], 'timeline', ARGV[3])
command('SET', PERIODS, command('GETRANGE', PERIODS, call.periods * row_bytes(state.arms), -1))
state.first_period, state.periods = state.first_period + call.periods, state.periods - call.periods
state.news = state.news + 1
save_state()
return {'ok'}
