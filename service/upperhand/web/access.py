"""Who may call what: keys, and the rules that stand in for them on loopback."""

from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from hmac import compare_digest
from urllib.parse import urlsplit

from upperhand.contract.problems import Problem
from upperhand.keyring import ROLES, Role, read_keys
from upperhand.settings import Settings, is_loopback, split_list

Headers = Mapping[bytes, bytes]
"""By lower-case name."""

_PROXY_HEADERS = frozenset({b"forwarded", b"x-forwarded-for", b"x-real-ip"})
_KEY_NAMES = {"admin": "the admin key", "api": "the serving key", "metrics": "the metrics key"}


def _digest(key: bytes) -> bytes:
    """Digests are compared, so that not even a key's length shows in the time taken."""
    return blake2b(key).digest()


@lru_cache(maxsize=256)
def _is_local(host: bytes, peer: str) -> bool:
    try:
        named = urlsplit("//" + host.decode("latin-1")).hostname or ""
    except ValueError:
        return False
    return is_loopback(named) and is_loopback(peer)


class Access:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._origins = {
            origin.rstrip("/").lower().encode() for origin in split_list(settings.allowed_origins)
        }
        self.reload()

    def reload(self) -> None:
        """Take up edits to the key files. If one cannot be read, the keys stay as they were."""
        self._digests = {
            role: [_digest(key.encode()) for key in read_keys(self._settings, role)]
            for role in ROLES
        }

    def _opens(self, role: Role, digest: bytes) -> bool:
        found = False
        for known in self._digests[role]:
            found |= compare_digest(known, digest)
        return found

    def check(self, role: Role, headers: Headers, peer: str) -> None:
        """Raise unless the caller may use a route of this role."""
        scheme, _, bearer = headers.get(b"authorization", b"").partition(b" ")
        key = bearer.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key")
        if key:
            digest = _digest(key)
            if self._opens(role, digest) or self._opens("admin", digest):
                return
            if any(self._opens(other, digest) for other in ROLES):
                raise Problem(
                    403, "forbidden", f"This route needs {_KEY_NAMES[role]}, not this one."
                )
        if self._digests[role]:
            raise Problem(
                401,
                "unauthorized",
                f"{'The key is wrong' if key else 'No key was sent'}. Send {_KEY_NAMES[role]} as "
                "`Authorization: Bearer KEY` or `X-API-Key: KEY`.",
            )
        self._check_keyless(role, headers, peer)

    def _check_keyless(self, role: Role, headers: Headers, peer: str) -> None:
        """Without a key, a web page or a rebound host name could reach us through a browser."""
        host, origin = headers.get(b"host", b"localhost"), headers.get(b"origin")
        if not _is_local(host, peer) or not _PROXY_HEADERS.isdisjoint(headers):
            raise Problem(
                403,
                "foreign_host",
                "Without a key this route answers only on loopback, with a loopback `Host` and no "
                f"proxy in between. Set UPPERHAND_{role.upper()}_KEY and send it.",
            )
        if origin not in (None, b"http://" + host) and not (
            role == "api" and origin in self._origins
        ):
            raise Problem(
                403, "foreign_origin", "This `Origin` is not allowed. Add it to --allowed-origins."
            )

    def cors(self, headers: Headers) -> list[tuple[bytes, bytes]]:
        """The headers that let an allowed page read a serving route's answer."""
        origin = headers.get(b"origin")
        if origin is None or origin not in self._origins:
            return []
        return [
            (b"access-control-allow-origin", origin),
            (b"access-control-allow-methods", b"POST"),
            (
                b"access-control-allow-headers",
                b"authorization, content-type, if-none-match, x-api-key",
            ),
            (b"access-control-expose-headers", b"etag, retry-after"),
            (b"access-control-max-age", b"7200"),
            (b"vary", b"origin"),
        ]
