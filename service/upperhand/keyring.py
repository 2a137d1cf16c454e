"""The API keys: from the environment, or else from files in the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from upperhand.settings import Settings, is_loopback, split_list

Role = Literal["admin", "api", "metrics"]
ROLES: tuple[Role, ...] = ("admin", "api", "metrics")


def key_file(settings: Settings, role: Role) -> Path | None:
    """Where the role's keys are kept, unless they are set by environment or not needed."""
    if split_list(getattr(settings, f"{role}_key")) or (
        role != "admin" and is_loopback(settings.host)
    ):
        return None
    return settings.folder / f"{role}.key"


def read_keys(settings: Settings, role: Role) -> list[str]:
    """Several keys may be valid at once, for rotation. None means that none is needed."""
    path = key_file(settings, role)
    if path is None:
        return split_list(getattr(settings, f"{role}_key"))
    keys = split_list(path.read_text(encoding="utf-8-sig"))
    if not keys:
        raise ValueError(f"{path} holds no key. Put one in it, or delete it to get a new one.")
    return keys


def generate_missing(settings: Settings) -> None:
    for role in ROLES:
        if (path := key_file(settings, role)) and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Linked into place whole, so that instances that start together agree on one key.
            with (
                tempfile.NamedTemporaryFile("w", dir=path.parent) as draft,
                suppress(FileExistsError),
            ):
                draft.write(f"uh_{secrets.token_urlsafe(32)}\n")
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
