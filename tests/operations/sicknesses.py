"""Ways for a Redis to be sick. Each lasts for its `with` block."""

import subprocess
from contextlib import contextmanager, suppress

from redis import RedisError

from tests.operations.traffic import patiently
from tests.support.programs import free_port, wait_until

DURABLE = {"appendonly": "yes", "appendfsync": "always"}


def real_decision(api, **fields):
    """The first that is not a fallback."""

    def attempt():
        decision = patiently(lambda: api.choose(**fields))
        return decision["reason"] != "fallback" and decision

    return wait_until(attempt, "Redis is used again")


@contextmanager
def _between(begin, end):
    begin()
    try:
        yield
    finally:
        end()


def _configured(redis, name, sick, well):
    return _between(
        lambda: redis.client.config_set(name, sick), lambda: redis.client.config_set(name, well)
    )


def stopped(redis):
    return _between(redis.kill, redis.start)


def hung(redis):
    return _between(redis.freeze, redis.thaw)


def writes_paused(redis):
    """It still answers PING, as a primary does while it hands over."""
    return _between(
        lambda: redis.client.client_pause(60_000, all=False), redis.client.client_unpause
    )


def full(redis):
    return _configured(redis, "maxmemory", 1, 0)


def read_only(redis):
    return _between(
        lambda: redis.client.replicaof("127.0.0.1", free_port()),
        lambda: redis.client.replicaof("NO", "ONE"),
    )


def short_of_replicas(redis):
    return _configured(redis, "min-replicas-to-write", 1, 0)


@contextmanager
def loading(redis):
    """Restarted, and so slow to read its append-only file that it has to be restarted again."""
    redis.client.eval("for _ = 1, 100000 do redis.call('INCR', KEYS[1]) end", 1, "ballast")
    with stopped(redis), subprocess.Popen([*redis.command(), "--key-load-delay", "100"]) as slow:
        try:
            wait_until(lambda: _is_loading(redis), "Redis is loading")
            yield
        finally:
            slow.kill()


def _is_loading(redis):
    with suppress(RedisError):
        return redis.client.info("persistence")["loading"]


# Each with the kinds under which upperhand_store_errors_total may count it.
SICKNESSES = {
    stopped: ["connection"],
    hung: ["timeout"],
    writes_paused: ["timeout"],
    full: ["full"],
    read_only: ["read_only"],
    short_of_replicas: ["refused"],
    loading: ["connection", "timeout"],  # It answers only between keys.
}
