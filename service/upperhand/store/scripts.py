"""The Lua scripts, assembled from their files."""

import hashlib
import re
from functools import cache
from importlib.resources import files
from string import Template
from typing import NamedTuple

from upperhand.contract.limits import EVENTS_PER_DECISION
from upperhand.store.layout import FORMAT

_INCLUDE = re.compile(r"^--include (.+)$", re.MULTILINE)


class Script(NamedTuple):
    source: bytes
    sha: bytes


def _read(path: str) -> str:
    return (files("upperhand.store") / f"lua/{path}.lua").read_text(encoding="utf-8")


@cache
def script(name: str) -> Script:
    """lua/NAME.lua, with each `--include a b` line replaced by those files from lua/shared."""
    text = _INCLUDE.sub(
        lambda line: "\n".join(_read(f"shared/{part}") for part in line[1].split()), _read(name)
    )
    source = Template(text).substitute(FORMAT=FORMAT, EVENTS_PER_DECISION=EVENTS_PER_DECISION)
    return Script(source.encode(), hashlib.sha1(source.encode()).hexdigest().encode())
