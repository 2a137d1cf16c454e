-- Every script starts here. KEYS are one experiment's keys, in the order of layout.py, and
-- ARGV[1] is a MessagePack map of named arguments. Times are Redis's own, in milliseconds.
-- Outcome of any script: {'newer'} if a later release wrote the experiment.
local STATE, TOTALS, PERIODS, LEDGER, SHADOW, LOG, DOCUMENTS, HISTORY, EVEN_REQUESTS, ODD_REQUESTS =
  unpack(KEYS)

-- Each look-up of a global goes through the sandbox, so the busy ones are bound once.
local command, pack, unpack_from, floor = redis.call, struct.pack, struct.unpack, math.floor

local call = cmsgpack.unpack(ARGV[1])
local clock = command('TIME')
local now = clock[1] * 1000 + floor(clock[2] / 1000)
local stored_state = command('GET', STATE)
local state = stored_state and cmsgpack.unpack(stored_state)
if state and state.format > $FORMAT then return {'newer'} end

local function save_state()
  command('SET', STATE, cmsgpack.pack(state))
end

-- A full Redis refuses a script only at its first write, and never refuses a deletion. So a
-- script is never cut off halfway, and one that frees or saves data can ask to be let through.
local function write_even_if_full()
  command('HDEL', SHADOW, '')
end
