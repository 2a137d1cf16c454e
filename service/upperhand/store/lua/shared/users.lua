-- A user's record is their hash, their ticket and the second they were last seen. A Redis field
-- each would double the memory, so records are packed into buckets by linear hashing: the table
-- grows one bucket at a time, and no call ever rehashes more than one.
local RECORD_BYTES = HASH_BYTES + TICKET_BYTES + 4
local USERS_PER_BUCKET = 16
local this_second = floor(now / 1000)
-- Last seen is rewritten only this often, so that a returning user seldom costs a disk write.
local seen_slack = math.min(3600, floor(state.retention / 100))

local function bucket_of(hash)
  local number = unpack_from('<I4', hash)
  local bucket = number % state.buckets
  if bucket < state.split then bucket = number % (state.buckets * 2) end
  return bucket
end

local function has_lapsed(bucket, at)
  if unpack_from('<I4', bucket, at + RECORD_BYTES - 4) + state.retention + seen_slack
    >= this_second then return false end
  local _, _, _, time, _, window = unpack_from(TICKET, bucket, at + HASH_BYTES)
  return time + window * 1000 < now
end

-- Returns the user's place, and their ticket if they have one that has not lapsed.
local function find_user(hash)
  local field = field_of('u', bucket_of(hash))
  local bucket = ledger_get(field)
  local at = bucket:find(hash, 1, true)
  local place = {field = field, bucket = bucket, at = at}
  if not at or has_lapsed(bucket, at) then return place end
  return place, bucket:sub(at + HASH_BYTES, at + HASH_BYTES + TICKET_BYTES - 1)
end

local function replace_record(place, record)
  local at = place.at or #place.bucket + 1
  ledger_put(place.field, place.bucket:sub(1, at - 1) .. record .. place.bucket:sub(at + RECORD_BYTES))
end

-- Returns a bucket's records as two strings: those that fail the test, and those that pass.
local function partition(bucket, test)
  local failed, passed = {}, {}
  for at = 1, #bucket, RECORD_BYTES do
    local side = test(bucket, at) and passed or failed
    side[#side + 1] = bucket:sub(at, at + RECORD_BYTES - 1)
  end
  return table.concat(failed), table.concat(passed)
end

local function split_bucket()
  local field, buckets = field_of('u', state.split), state.buckets
  local staying, moving = partition(ledger_get(field), function(bucket, at)
    return unpack_from('<I4', bucket, at) % (buckets * 2) >= buckets
  end)
  ledger_put(field, staying)
  ledger_put(field_of('u', state.split + buckets), moving)
  state.split = state.split + 1
  if state.split == buckets then state.buckets, state.split = buckets * 2, 0 end
end

local function put_user(place, hash, ticket)
  replace_record(place, hash .. ticket .. pack('<I4', this_second))
  if place.at then return end
  state.users = state.users + 1
  if state.users > (state.buckets + state.split) * USERS_PER_BUCKET then split_bucket() end
end

local function touch_user(place, hash, ticket)
  local seen = unpack_from('<I4', place.bucket, place.at + RECORD_BYTES - 4)
  if this_second - seen > seen_slack then put_user(place, hash, ticket) end
end
