"""The stated limits on input."""

import re
from typing import Annotated

from msgspec import Meta

BODY_BYTES = 1024 * 1024
BATCH_ITEMS = 1000
ARMS = 1000
NAME_CHARACTERS = 100
TEXT_CHARACTERS = 256
PAYLOAD_BYTES = 16 * 1024
PAYLOAD_DEPTH = 32
EVENTS_PER_DECISION = 1000
REWARD_MAGNITUDE = 1e15
"""Whole amounts up to this are exact in a double."""
DAY = 86_400

NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9._-]{{0,{NAME_CHARACTERS - 1}}}")

Text = Annotated[str, Meta(min_length=1, max_length=TEXT_CHARACTERS)]
Name = Annotated[str, Meta(min_length=1, max_length=NAME_CHARACTERS)]
