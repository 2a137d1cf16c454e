-- Deletes an experiment. Redis frees the memory in the background.
-- call: revision. Outcomes: {'ok'} | {'missing'} | {'conflict'}
--include state
if not state then return {'missing'} end
if call.revision ~= state.revision then return {'conflict'} end
command('UNLINK', unpack(KEYS))
return {'ok'}
