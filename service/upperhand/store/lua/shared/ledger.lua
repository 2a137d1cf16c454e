-- LEDGER is one hash for all that grows with traffic, so that one UNLINK frees it:
--   u<bucket>    users' records
--   m<chunk>     a bit per decision, set once it is rewarded
--   s<sequence>  under combine = sum, a decision's total and the hashes of its events
local CHUNK_BITS = 1024

local function field_of(letter, number)
  return string.format('%s%d', letter, number)
end

local function ledger_get(field)
  return command('HGET', LEDGER, field) or ''
end

-- An empty value removes the field. While a backup runs, the value that each field had at its
-- start is kept in SHADOW, which lets the backup read slowly and still see one instant.
local function ledger_put(field, value)
  if state.backup_until > now then command('HSETNX', SHADOW, field, ledger_get(field)) end
  if value == '' then command('HDEL', LEDGER, field) else command('HSET', LEDGER, field, value) end
end

-- Where a decision's bit is: its chunk's field, the byte in it, and the mask.
local function mark_of(sequence)
  local place = sequence % CHUNK_BITS
  return field_of('m', floor(sequence / CHUNK_BITS)), floor(place / 8) + 1, 2 ^ (place % 8)
end

local function is_marked(chunk, byte, mask)
  return bit.band(chunk:byte(byte) or 0, mask) ~= 0
end
