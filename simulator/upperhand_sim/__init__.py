"""The simulator: replays arms against Upperhand's policies, in process or over HTTP."""
