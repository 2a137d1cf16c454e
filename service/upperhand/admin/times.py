"""How times are shown."""

from datetime import UTC, datetime


def timestamp(milliseconds: float) -> str:
    """RFC 3339, in UTC."""
    moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
