"""Decision ids and the hashes that stand for users, under an experiment's own secret."""

import hashlib
import hmac
import struct
from binascii import Error as NotBase64
from binascii import a2b_base64, b2a_base64

from upperhand.contract.problems import unknown_decision
from upperhand.store.layout import HASH_BYTES, NO_HASH, TICKET_BYTES

RUN_BYTES = 4
# Run, ticket and signature make 42 bytes: a multiple of three, so base 64 needs no padding.
_SIGNATURE_BYTES = 12
_SIGNED_BYTES = RUN_BYTES + TICKET_BYTES
_TO_URL, _FROM_URL = bytes.maketrans(b"+/", b"-_"), bytes.maketrans(b"-_", b"+/")
_USER = struct.Struct(f"<{HASH_BYTES}sII")


def experiment_of(decision_id: str) -> str:
    return decision_id.rpartition(".")[0]


class Tokens:
    def __init__(self, experiment: str, secret: str, run: str) -> None:
        self._prefix = experiment + "."
        self._run = bytes.fromhex(run)
        key = bytes.fromhex(secret)
        # The name is signed too, in case two experiments ever come to share a secret.
        self._signer = hashlib.blake2b(self._prefix.encode(), key=key, digest_size=_SIGNATURE_BYTES)
        self._hasher = hashlib.blake2b(self._run, key=key, person=b"ids", digest_size=_USER.size)

    def _sign(self, signed: bytes) -> str:
        signer = self._signer.copy()
        signer.update(signed)
        encoded = b2a_base64(signed + signer.digest(), newline=False)
        return self._prefix + encoded.translate(_TO_URL).decode()

    def decision_id(self, ticket: bytes) -> str:
        return self._sign(self._run + ticket)

    def ticket(self, decision_id: str) -> bytes | None:
        """The ticket in an id that this experiment issued; None if it is from an earlier run."""
        given = decision_id.encode()
        try:
            signed = a2b_base64(given[len(self._prefix) :].translate(_FROM_URL))[:_SIGNED_BYTES]
        except NotBase64:
            raise unknown_decision() from None
        if not hmac.compare_digest(self._sign(signed).encode(), given):
            raise unknown_decision()
        return signed[RUN_BYTES:] if signed[:RUN_BYTES] == self._run else None

    def _digest(self, data: bytes) -> bytes:
        hasher = self._hasher.copy()
        hasher.update(data)
        return hasher.digest()

    def user(self, user: str | int) -> tuple[bytes, float, float]:
        """The user's hash, and their own uniform numbers for the holdout and for the draw.

        Drawing with the user's own number makes a peek foretell their arm while the shares stand.
        """
        hashed, holdout, draw = _USER.unpack(self._digest(f"u{user}".encode()))
        return hashed, holdout / 2**32, draw / 2**32

    def occasion(self, id_: str | int | None, user: bytes = NO_HASH) -> bytes:
        """The hash of a request or event id. Two users who send the same id do not collide."""
        return (
            NO_HASH if id_ is None else self._digest(b"o" + user + str(id_).encode())[:HASH_BYTES]
        )
