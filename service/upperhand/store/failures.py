"""The ways in which a call to Redis fails, and how each is told to the caller."""

from redis import exceptions

from upperhand.contract.problems import Problem

FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)
_KINDS: dict[type[Exception], str] = {
    exceptions.TimeoutError: "timeout",
    exceptions.OutOfMemoryError: "full",
    exceptions.ReadOnlyError: "read_only",
    exceptions.AskError: "resharding",
    exceptions.TryAgainError: "resharding",
    exceptions.ClusterDownError: "connection",
    exceptions.ResponseError: "refused",
}
_EXPLANATIONS = {
    "connection": "Redis cannot be reached",
    "timeout": "Redis did not answer in time",
    "full": "Redis is out of memory",
    "read_only": "Redis is read-only",
    "resharding": "The experiment is moving between Redis shards",
    "refused": "Redis refused the command; the service's log says why",
    "replicas": "Too few replicas confirmed the write",
    "busy": "The experiment kept changing",
}
ERROR_KINDS = tuple(_EXPLANATIONS)


class StoreUnavailable(Problem):
    """The command may or may not have been applied."""

    def __init__(self, kind: str, cause: object = "") -> None:
        super().__init__(503, "store_unavailable", f"{_EXPLANATIONS[kind]}. Retry shortly.")
        self.kind = kind
        self.cause = str(cause)

    @classmethod
    def of(cls, error: Exception) -> "StoreUnavailable":
        kinds = (kind for known, kind in _KINDS.items() if isinstance(error, known))
        return cls(next(kinds, "connection"), error)
