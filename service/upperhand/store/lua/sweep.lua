-- Frees what has outlived its use, about a millisecond's worth a call, and writes nothing if
-- nothing is due. Outcomes: {'ok', revision, 1 if more is due, periods ready to settle} | {'missing'}
--include state
if not state then return {'missing'} end
--include ticket counts ledger users requests
write_even_if_full()
local changed = false

local closed, last_closed = 0, state.freed
while closed < state.periods do
  local _, _, closes, sequence = read_at(PERIODS, closed * row_bytes(state.arms), HEADER, HEADER_BYTES)
  if closes >= now then break end
  closed, last_closed = closed + 1, sequence
end

local budget = 500
while state.freed < last_closed and budget > 0 do
  local first = state.freed + 1
  local chunk_end = first - first % CHUNK_BITS + CHUNK_BITS - 1
  local last, field = math.min(chunk_end, last_closed), mark_of(first)
  local chunk = state.sums and ledger_get(field) or ''
  for sequence = first, chunk == '' and 0 or last do
    local _, byte, mask = mark_of(sequence)
    if is_marked(chunk, byte, mask) then ledger_put(field_of('s', sequence), '') end
    budget = budget - 1
  end
  if last == chunk_end then ledger_put(field, '') end
  state.freed, budget, changed = last, budget - 1, true
end
local more = state.freed < last_closed

local BUCKETS_A_CALL, DAY = 64, 86400
if state.users > 0 and now >= state.scanned_at + math.min(DAY, state.retention / 8) * 1000 then
  local buckets = state.buckets + state.split
  local stop = math.min(buckets, state.scan + BUCKETS_A_CALL)
  for number = state.scan, stop - 1 do
    local field = field_of('u', number)
    local kept, lapsed = partition(ledger_get(field), has_lapsed)
    if lapsed ~= '' then ledger_put(field, kept) end
    state.users = state.users - #lapsed / RECORD_BYTES
  end
  state.scan, changed = stop, true
  if stop == buckets then state.scan, state.scanned_at = 0, now else more = true end
end

if turn > state.request_turn and command('EXISTS', EVEN_REQUESTS, ODD_REQUESTS) > 0 then
  forget_old_requests()
  changed = true
end
if state.backup ~= '' and state.backup_until <= now then
  command('UNLINK', SHADOW)
  state.backup, changed = '', true
end

if changed then save_state() end
-- The newest period stays, as it may yet get more decisions.
return {'ok', state.revision, more and 1 or 0, math.max(0, math.min(closed, state.periods - 1))}
