"""The service's settings. They travel by environment, as workers are fresh processes."""

import os
from collections.abc import Mapping
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

PREFIX = "UPPERHAND_"


class Settings(msgspec.Struct, frozen=True):
    host: str = "127.0.0.1"
    port: int = 8000
    redis_url: str = ""
    data_dir: str = "upperhand-data"
    key_prefix: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9._:-]{1,64}\Z")] = "upperhand"
    store_timeout: Annotated[float, Meta(gt=0, le=600)] = 0.2
    wait_replicas: Annotated[int, Meta(ge=0)] = 0
    allowed_origins: str = ""
    admin_key: str = ""
    api_key: str = ""
    metrics_key: str = ""

    @classmethod
    def load(cls, given: Mapping[str, object] | None = None) -> "Settings":
        """From the environment, then from `given`. Raises ValueError for a bad value."""
        values: dict[str, object] = {
            field: value
            for field in cls.__struct_fields__
            if (value := os.environ.get(PREFIX + field.upper()))
        }
        values |= {field: value for field, value in (given or {}).items() if value is not None}
        return msgspec.convert(values, cls, strict=False)

    def environment(self) -> dict[str, str]:
        return {
            PREFIX + field.upper(): str(value)
            for field, value in msgspec.structs.asdict(self).items()
        }

    @property
    def folder(self) -> Path:
        return Path(self.data_dir).expanduser()


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def split_list(text: str) -> list[str]:
    """Items separated by commas or white space."""
    return text.replace(",", " ").split()
