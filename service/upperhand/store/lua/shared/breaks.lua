-- A crash or failover can lose the newest decisions, whose sequence numbers are then issued
-- again. Each change of server is therefore noted as a break (last surviving number, time), and
-- a ticket from before a break with a number beyond it is known to have been lost.
local BREAK, BREAK_BYTES, MOST_BREAKS = '<dd', 16, 1000
-- No restart or failover is this quick, so a busy experiment never pays for INFO.
local QUICKEST_RESTART = 5

-- New at each restart and each promotion. The run id is not, for a primary that was demoted,
-- lost its newest writes, and was promoted again.
local function this_server()
  return command('INFO', 'replication'):match('master_replid:(%x+)')
end

local function note_change_of_server()
  if math.abs(now - state.decided_at) < QUICKEST_RESTART then return end
  local server = this_server()
  if server == state.server then return end
  local breaks = command('HGET', DOCUMENTS, 'breaks') or ''
  breaks = breaks:sub(-MOST_BREAKS * BREAK_BYTES) .. pack(BREAK, state.sequence, now)
  command('HSET', DOCUMENTS, 'breaks', breaks)
  state.server, state.broke_at = server, now
end

local breaks
local function was_lost(sequence, time)
  if sequence > state.sequence then return true end
  if time >= state.broke_at then return false end
  breaks = breaks or command('HGET', DOCUMENTS, 'breaks')
  for at = #breaks - BREAK_BYTES + 1, 1, -BREAK_BYTES do
    local survivor, broke_at = unpack_from(BREAK, breaks, at)
    if time >= broke_at then break end
    if sequence > survivor then return true end
  end
  return false
end
