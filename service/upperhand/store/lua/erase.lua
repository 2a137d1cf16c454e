-- Forgets one user. Their pull and reward stay in the totals.
-- ARGV[2]: the user's hash. call: revision.
-- Outcomes: {'ok', 1 if there was a record} | {'conflict'} | {'missing'}
--include state
if not state then return {'missing'} end
if call.revision ~= state.revision then return {'conflict'} end
--include ticket ledger users
local place = find_user(ARGV[2])
if not place.at then return {'ok', 0} end
write_even_if_full()
replace_record(place, '')
state.users = state.users - 1
save_state()
return {'ok', 1}
