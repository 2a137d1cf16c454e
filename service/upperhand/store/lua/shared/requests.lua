-- First answers by request id, in two hashes that take turns of two minutes. An answer is kept
-- for its own turn and the next, and a whole turn is then freed in the background.
local TURN = 120000
local turn = floor(now / TURN)
local this_turn, last_turn = EVEN_REQUESTS, ODD_REQUESTS
if turn % 2 == 1 then this_turn, last_turn = last_turn, this_turn end

local function recall_request(hash)
  local age = turn - state.request_turn
  return age <= 0 and command('HGET', this_turn, hash)
    or age <= 1 and command('HGET', last_turn, hash)
end

local function forget_old_requests()
  if turn <= state.request_turn then return end
  command('UNLINK', this_turn)
  if turn > state.request_turn + 1 then command('UNLINK', last_turn) end
  state.request_turn = turn
end

local function remember_request(hash, answer)
  command('HSET', this_turn, hash, answer)
end
