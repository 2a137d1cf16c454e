"""Backups are of one instant, and a restore either happens whole or changes nothing."""

import gzip
import stat
from itertools import count

import msgspec
import pytest

from tests.operations.stored_format import Keys
from tests.store.rig import Rig
from upperhand.admin.backup_file import restore_backup, write_backup
from upperhand.contract.problems import Problem
from upperhand.store import transfer


def filled(redis, users=100):
    rig = Rig(redis, reward={"max": 10, "combine": "sum"})
    rig.choose([{"user": user} for user in range(users)])
    rig.reward([{"user": user, "reward": 1, "event_id": "x"} for user in range(0, users, 2)])
    return rig


def contents(rig):
    return Keys.read(rig.redis, rig.store.prefix)


def data(rig):
    """Its contents, less the parts of the state that a restore renews."""
    keys = contents(rig)
    state = msgspec.msgpack.decode(keys.strings.pop(":{e}:state"))
    return keys, state | dict.fromkeys(("revision", "server", "decided_at"))


@pytest.fixture
def between_parts(monkeypatch):
    """Takes a function to run after each part of an experiment has been read."""
    export = transfer.export

    def install(meddle):
        def meddled(store, name):
            for part in export(store, name):
                yield part
                meddle()

        monkeypatch.setattr(transfer, "export", meddled)

    return install


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup"


def test_it_holds_the_instant_at_which_it_began(redis_server, file, between_parts):
    rig, copy, rounds = filled(redis_server, 4000), Rig(redis_server), count()

    def serve():
        at = next(rounds)
        rig.choose([{"user": f"new-{at}-{user}"} for user in range(100)])
        rig.reward([{"user": u, "reward": 2, "event_id": at} for u in range(at, 4000, 50)])
        rig.admin.erase("e", at)

    before = data(rig)
    between_parts(serve)
    assert write_backup(rig.store, file) == restore_backup(copy.store, file, replace=True) == ["e"]
    assert next(rounds) > 5
    assert data(copy) == before != data(rig)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not rig.redis.exists(rig.keys.shadow)
    assert {copy.redis.ttl(key) for key in copy.redis.keys(f"{copy.store.prefix}*")} == {-1}


def test_after_going_back_the_ids_of_later_decisions_are_ignored(redis_server, file):
    rig = Rig(redis_server)
    kept = rig.choose([{}] * 3)
    write_backup(rig.store, file)
    undone = rig.choose([{}] * 3)
    with pytest.raises(Problem, match="Pass --replace"):
        restore_backup(rig.store, file, replace=False)
    restore_backup(rig.store, file, replace=True)
    new = rig.choose([{}] * 3)
    statuses = rig.reward([{"decision_id": d.decision_id} for d in undone + kept + new])
    assert statuses == ["ignored"] * 3 + ["accepted"] * 6


def test_an_experiment_deleted_meanwhile_is_left_out(redis_server, file, between_parts):
    rig, copy = filled(redis_server), Rig(redis_server)
    between_parts(lambda: rig.redis.delete(*rig.keys))
    before = contents(copy)
    assert write_backup(rig.store, file) == restore_backup(copy.store, file, replace=True) == []
    assert contents(copy) == before


@pytest.mark.parametrize("mishap", ["reset", "restart"])
def test_a_spoilt_backup_leaves_the_last_file_alone(own_redis, file, between_parts, mishap):
    def restart():
        """A new process orders its hashes differently, so a scan of one would skip fields."""
        own_redis.client.save()
        own_redis.kill()
        own_redis.start()

    rig = filled(own_redis)
    file.write_text("the last one")
    between_parts(restart if mishap == "restart" else lambda: rig.admin.reset("e", None))
    with pytest.raises(Problem, match="Retry"):
        write_backup(rig.store, file)
    assert file.read_text() == "the last one"
    assert not list(file.parent.glob(".backup*"))


def test_one_backup_at_a_time_and_a_failed_one_makes_way(redis_server, file):
    rig = filled(redis_server)
    next(first := transfer.export(rig.store, "e"))
    with pytest.raises(Problem, match="Another backup"):
        write_backup(rig.store, file)
    first.close()
    assert write_backup(rig.store, file) == ["e"]


def test_a_full_redis_can_be_backed_up_and_a_failed_restore_leaves_nothing(own_redis, file):
    rig = filled(own_redis, 20_000)
    own_redis.client.config_set("maxmemory", 1)
    assert write_backup(rig.store, file) == ["e"]
    before = contents(rig)
    own_redis.client.config_set("maxmemory", own_redis.client.info()["used_memory"] + 700_000)
    with pytest.raises(Problem, match="out of memory"):
        restore_backup(rig.store, file, replace=True)
    assert contents(rig) == before


def rewritten(change):
    return lambda saved: gzip.compress(change(gzip.decompress(saved)))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda saved: b"", "not a whole"),
        (lambda saved: b"some other file", "not a whole"),
        (lambda saved: saved[: len(saved) // 2], "not a whole"),
        (lambda saved: saved[:-1], "not a whole"),
        (lambda saved: saved[:900] + bytes([saved[900] ^ 1]) + saved[901:], "not a whole"),
        (rewritten(lambda text: b"".join(text.splitlines(True)[:-2])), "not a whole"),
        (rewritten(lambda text: text.replace(b'"name":"e"', b'"name":"}"')), "not a whole"),
        (rewritten(lambda text: text.replace(b'"format":', b'"format":99', 1)), "newer Upperhand"),
    ],
    ids=["empty", "foreign", "halved", "a byte short", "a bit flipped", "no end", "name", "newer"],
)
def test_a_damaged_or_newer_file_changes_nothing(redis_server, file, damage, words):
    rig, other = filled(redis_server), Rig(redis_server)
    write_backup(rig.store, file)
    file.write_bytes(damage(file.read_bytes()))
    before = contents(other)
    with pytest.raises(Problem, match=words):
        restore_backup(other.store, file, replace=True)
    assert contents(other) == before


def test_an_experiment_of_a_newer_format_is_neither_used_nor_overwritten(redis_server, file):
    rig = filled(redis_server)
    write_backup(rig.store, file)
    state = msgspec.msgpack.decode(rig.redis.get(rig.keys.state))
    rig.redis.set(rig.keys.state, msgspec.msgpack.encode(state | {"format": 99}))
    before = contents(rig)
    assert rig.choose([{}])[0].code == "newer_format"
    with pytest.raises(Problem, match="newer Upperhand"):
        write_backup(rig.store, file)
    with pytest.raises(Problem, match="newer Upperhand"):
        restore_backup(rig.store, file, replace=True)
    assert contents(rig) == before
