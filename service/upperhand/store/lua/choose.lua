-- Records a worker's draws for one experiment.
-- ARGV[2]: a draw per request. call: revision, most_decisions, most_news and deadline (what the
--   draws rest on); trial_size; period_pulls and period_age (when to start a period); audit_arm.
-- Outcomes: {'ok', a reason and a ticket per draw, sequence, news} | a snapshot if stale | {'missing'}
--include state snapshot
if not state then return {'missing'} end
-- Past the deadline the worker has answered with the fallback, so nobody would see these arms.
if call.revision ~= state.revision or state.sequence > call.most_decisions
  or state.news > call.most_news or now > call.deadline then return snapshot() end
--include ticket counts ledger users requests log breaks

-- reason, peek, arm, probability, the audited arm's probability, user, request id
local DRAW, DRAW_BYTES = '<BBHffc10c10', 32
-- From FORCED on, a reason overrides the policy and is not counted.
local STICKY, HOLDOUT, FORCED = 1, 2, 3
local time, period

local function enter_period()
  note_change_of_server()
  local due = state.period_pulls >= call.period_pulls and now - state.period_began >= call.period_age
  if state.periods == 0 or (due or state.sealed) and state.periods < call.period_cap then
    command('APPEND', PERIODS, string.rep('\0', row_bytes(state.arms)))
    state.periods, state.sealed = state.periods + 1, false
    state.period_pulls, state.period_began, state.period_closes = 0, now, 0
  end
  if state.sequence == 0 then state.started_at = now end
  time, period = math.max(now, state.broke_at), state.first_period + state.periods - 1
  state.decided_at = now
  state.period_closes = math.max(state.period_closes, time + state.window * 1000)
end

local function count(reason, arm, probability, audited)
  if not period then enter_period() end
  local column = reason == HOLDOUT and 0 or arm + 1
  local totalled, in_period = total(column), cell(period, column)
  local flags = COUNTED + era_flags(state.broke_at)
  totalled[PULLS], in_period[PULLS] = totalled[PULLS] + 1, in_period[PULLS] + 1
  if reason == HOLDOUT then
    flags = flags + HELD_OUT
  else
    if totalled[TRIAL_PULLS] < call.trial_size then
      totalled[TRIAL_PULLS], flags = totalled[TRIAL_PULLS] + 1, flags + TRIAL
    end
    local audit = total(call.audit_arm + 1)
    if arm == call.audit_arm then audit[AUDIT_SEEN] = audit[AUDIT_SEEN] + 1 end
    audit[AUDIT_EXPECTED] = audit[AUDIT_EXPECTED] + audited
    audit[AUDIT_VARIANCE] = audit[AUDIT_VARIANCE] + audited * (1 - audited)
  end
  state.sequence, state.period_pulls = state.sequence + 1, state.period_pulls + 1
  return pack(TICKET, flags, arm, state.sequence, time, period, state.window, probability)
end

local events, remembered = {}, {}

local function answer(reason, peek, arm, probability, audited, user, request)
  if request ~= NO_HASH then
    local first = remembered[request] or recall_request(request)
    if first then return first end
  end
  local place, ticket
  if user ~= NO_HASH then place, ticket = find_user(user) end
  if ticket and peek == 0 then touch_user(place, user, ticket) end
  if ticket and reason < FORCED then return string.char(STICKY) .. ticket end
  local is_news = peek == 0 and not ticket
  if is_news and reason < FORCED then
    ticket = count(reason, arm, probability, audited)
    if place then put_user(place, user, ticket) end
  else
    -- The event's number only makes the id unique.
    ticket = pack(TICKET, 0, arm, state.logged + #events + 1, now, 0, 0, probability)
  end
  local event = string.char(reason) .. ticket
  if is_news then
    events[#events + 1] = event
    if request ~= NO_HASH then remembered[request] = event end
  end
  return event
end

local draws, answers = ARGV[2], {}
for at = 1, #draws, DRAW_BYTES do
  answers[#answers + 1] = answer(unpack_from(DRAW, draws, at))
end

if #events > 0 then
  append_log('d', events)
  if period then
    save_counts()
    local header = pack(HEADER, state.period_began, now, state.period_closes, state.sequence)
    command('SETRANGE', PERIODS, row_offset(period), header)
  end
  if next(remembered) then forget_old_requests() end
  for request, event in pairs(remembered) do remember_request(request, event) end
  save_state()
end
return {'ok', table.concat(answers), state.sequence, state.news}
