-- A ticket is all that is known of one decision. It travels inside the signed decision id, so
-- that an anonymous decision needs no record here.
-- flags, arm, sequence number, time, period, window in seconds, probability
local TICKET = '<BHI5I6I4I4f'
local TICKET_BYTES = 26
local COUNTED, HELD_OUT, TRIAL = 1, 2, 4
-- Users, request ids and event ids arrive as keyed hashes; one of zeros stands for none.
local HASH_BYTES = 10
local NO_HASH = '\0\0\0\0\0\0\0\0\0\0'
