-- Puts a restored experiment in place at one instant. The second half of KEYS holds it, staged.
-- call: replace; staged (how many of the staged keys were written).
-- Outcomes: {'ok'} | {'exists'} | {'conflict'} if the staged keys have expired
--include state
if state and not call.replace then return {'exists'} end
local count = #KEYS / 2
if command('EXISTS', unpack(KEYS, count + 1)) ~= call.staged then return {'conflict'} end
command('UNLINK', unpack(KEYS, 1, count))
for key = 1, count do
  if command('EXISTS', KEYS[count + key]) == 1 then
    command('RENAME', KEYS[count + key], KEYS[key])
    command('PERSIST', KEYS[key])
  end
end
return {'ok'}
