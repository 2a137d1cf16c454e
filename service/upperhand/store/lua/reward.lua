-- Counts rewards for one experiment, each at most once.
-- ARGV[2]: a claim per reward. call: revision; low and high (the range).
-- Outcomes: {'ok', an outcome byte per claim, news} | a snapshot if stale | {'missing'}
--include state snapshot
if not state then return {'missing'} end
if call.revision ~= state.revision then return snapshot() end
--include ticket counts ledger users log breaks

-- ticket (unused if there is a user), user, event id, amount
local CLAIM, CLAIM_BYTES = '<c26c10c10d', 54
local ACCEPTED, CLIPPED, DUPLICATE, LATE, IGNORED, TOO_MANY = 0, 1, 2, 3, 4, 5
local events, chunks, changed_chunks, tallied = {}, {}, {}, false

local function tally(name)
  state[name], tallied = state[name] + 1, true
end

local function clip(amount)
  return math.max(call.low, math.min(call.high, amount))
end

local function add(counts, before, after)
  counts[SUM] = counts[SUM] + (after - before)
  counts[SQUARES] = counts[SQUARES] + (after * after - before * before)
end

local function settle(ticket, user, event, amount)
  if user ~= NO_HASH then
    ticket = select(2, find_user(user))
    if not ticket then return IGNORED end
  end
  local flags, arm, sequence, time, period, window = unpack_from(TICKET, ticket)
  if flags == 0 or was_lost(flags, sequence, time) then return IGNORED end

  local field, byte, mask = mark_of(sequence)
  local chunk = chunks[field] or ledger_get(field)
  chunks[field] = chunk
  local marked = is_marked(chunk, byte, mask)
  local record = state.sums and marked and ledger_get(field_of('s', sequence)) or ''
  if marked and (not state.sums or record:find(event, 9, true)) then
    if amount ~= 0 then tally('duplicate') end
    return DUPLICATE
  end
  -- The last two tests hold even if Redis's clock is set back.
  if now > time + window * 1000 or period < state.first_period or sequence <= state.freed then
    tally('late')
    events[#events + 1] = pack('<Bc26d', LATE, ticket, amount)
    return LATE
  end
  if #record >= 8 + $EVENTS_PER_DECISION * HASH_BYTES then return TOO_MANY end

  -- The total is stored unclipped, so that orders and refunds add up the same in any order.
  local paid = record == '' and 0 or unpack_from('<d', record)
  local before, after = clip(paid), clip(paid + amount)
  local outcome = before == paid and after == paid + amount and ACCEPTED or CLIPPED
  if amount ~= 0 then
    local column = bit.band(flags, HELD_OUT) ~= 0 and 0 or arm + 1
    local totalled = total(column)
    add(totalled, before, after)
    add(cell(period, column), before, after)
    if bit.band(flags, TRIAL) ~= 0 then totalled[TRIAL_SUM] = totalled[TRIAL_SUM] + (after - before) end
    if not marked then
      if chunk == '' then chunk = string.rep('\0', CHUNK_BITS / 8) end
      chunks[field] = chunk:sub(1, byte - 1) .. string.char(chunk:byte(byte) + mask) .. chunk:sub(byte + 1)
      changed_chunks[field] = true
    end
    if state.sums then ledger_put(field_of('s', sequence), pack('<d', paid + amount) .. record:sub(9) .. event) end
    state.news = state.news + 1
  end
  tally('accepted')
  if outcome == CLIPPED then tally('clipped') end
  state.sequence_at_reward = state.sequence
  events[#events + 1] = pack('<Bc26d', outcome, ticket, outcome == CLIPPED and after - before or amount)
  return outcome
end

local claims, outcomes = ARGV[2], {}
for at = 1, #claims, CLAIM_BYTES do
  outcomes[#outcomes + 1] = settle(unpack_from(CLAIM, claims, at))
end

if tallied then
  for field in pairs(changed_chunks) do ledger_put(field, chunks[field]) end
  save_counts()
  append_log('r', events)
  save_state()
end
return {'ok', string.char(unpack(outcomes)), state.news}
