-- A crash or failover can lose the newest decisions, whose sequence numbers are then issued
-- again. Each change of server is therefore noted as a break (last surviving number, time), which
-- starts an era. A ticket that is not of the era that its number falls in was lost.
local BREAK, BREAK_BYTES, MOST_BREAKS = '<dd', 16, 1000
-- No restart or failover is this quick, so a busy experiment never pays for INFO.
local QUICKEST_RESTART = 5

-- New at each restart and each promotion. The run id is not, for a primary that was demoted,
-- lost its newest writes, and was promoted again.
local function this_server()
  return command('INFO', 'replication'):match('master_replid:(%x+)')
end

-- The top five bits of a ticket's flags. Its time alone would not tell, as an old primary can go
-- on issuing tickets after the new one has started, and their clocks may differ.
local function era_flags(broke_at)
  return broke_at % 32 * 8
end

local function note_change_of_server()
  if math.abs(now - state.decided_at) < QUICKEST_RESTART then return end
  local server = this_server()
  if server == state.server then return end
  local broke_at = era_flags(now) == era_flags(state.broke_at) and now + 1 or now
  local breaks = command('HGET', DOCUMENTS, 'breaks') or ''
  breaks = breaks:sub(-MOST_BREAKS * BREAK_BYTES) .. pack(BREAK, state.sequence, broke_at)
  command('HSET', DOCUMENTS, 'breaks', breaks)
  state.server, state.broke_at = server, broke_at
end

local function is_of_era(broke_at, flags, time)
  return time >= broke_at and flags - flags % 8 == era_flags(broke_at)
end

local breaks
local function was_lost(flags, sequence, time)
  if sequence > state.sequence then return true end
  if is_of_era(state.broke_at, flags, time) then return false end
  breaks = breaks or command('HGET', DOCUMENTS, 'breaks')
  for at = #breaks - BREAK_BYTES + 1, 1, -BREAK_BYTES do
    local survivor, broke_at = unpack_from(BREAK, breaks, at)
    if sequence > survivor then return not is_of_era(broke_at, flags, time) end
  end
  return false
end
