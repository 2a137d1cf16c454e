-- Reads the settled and the open periods at one instant.
-- Outcomes: {'ok', arms, timeline, periods} | {'missing'}
--include state
if not state then return {'missing'} end
return {'ok', state.arms, command('HGET', DOCUMENTS, 'timeline') or '', command('GET', PERIODS) or ''}
