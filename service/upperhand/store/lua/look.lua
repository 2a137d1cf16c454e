-- Reads one experiment at one instant. call: revision, first_period, detail.
-- Outcomes: a snapshot | {'missing'}
--include state snapshot
if not state then return {'missing'} end
return snapshot()
