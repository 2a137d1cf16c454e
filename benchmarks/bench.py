"""The service and the baseline on one Redis, and wrk to drive either."""

import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import msgspec

from tests.support.api import Api, samples
from tests.support.programs import clean_environment, free_port, wait_until
from tests.support.redis_server import RedisServer
from tests.support.server import Server

WORKERS, CONNECTIONS, SERVING_KEY = 2, 32, "serving-key-of-a-realistic-length-0123456789"
RATES = (0.030, 0.033, 0.036, 0.042)
BASELINE_REQUESTS = [("/choose", {"experiment": "e"})]


class Run(NamedTuple):
    per_second: float
    p99_ms: float
    redis_us: float
    """Redis's CPU time for each request."""

    @classmethod
    def middle(cls, runs):
        return cls(*map(median, zip(*runs, strict=True)))


class Bench:
    def __init__(self, folder, redis, service, baseline_url, seconds, rounds):
        self.folder, self.redis, self.service = folder, redis, service
        self.baseline_url, self.seconds, self.rounds = baseline_url, seconds, rounds

    def experiment(self, arms=4, history=20_000, **config):
        """A new experiment, with `history` decisions behind it that convert at 3 to 4%."""
        api = Api(self.service.http, uuid.uuid4().hex[:12])
        api.create([str(arm) for arm in range(arms)], **config)
        for start in range(0, history, 1000):
            decisions = api.choose_many(min(1000, history - start))
            api.reward_many(converting(decisions))
        return api

    def delete_experiments(self):
        while listed := self.service.http.get("/experiments?limit=1000").json()["experiments"]:
            for experiment in listed:
                self.service.http.delete(f"/experiments/{experiment['name']}")

    def baseline(self):
        run = self.wrk(self.baseline_url, BASELINE_REQUESTS)
        # Its records of decisions would otherwise pile up in the Redis that both sides use.
        self.redis.client.execute_command("SWAPDB", 1, 2)
        self.redis.client.eval("redis.call('SELECT', 2) redis.call('FLUSHDB')", 0)
        return run

    def drive(self, requests):
        """Fails unless every answer was a real one: no error, fallback or repeated reward."""
        before = self._non_answers()
        run = self.wrk(self.service.url, requests)
        assert self._non_answers() == before, (before, self._non_answers())
        return run

    def _non_answers(self):
        labels = {"fallback", "duplicate", "late", "ignored"}
        counted = samples(self.service.http).items()
        return {key: value for key, value in counted if len(key) == 2 and key[1][1] in labels}

    def _redis_seconds(self):
        used = self.redis.client.info("cpu")
        return used["used_cpu_sys"] + used["used_cpu_user"]

    def wrk(self, url, requests):
        lines = self.folder / "requests.txt"
        lines.write_bytes(
            b"".join(
                b"%s %s\n" % (path.encode(), msgspec.json.encode(body)) for path, body in requests
            )
        )
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{self.seconds}s", "--timeout", "10s"]
        command += ["-s", Path(__file__).with_name("wrk.lua"), url, "--", lines, SERVING_KEY]
        before = self._redis_seconds()
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        count, microseconds, p99, errors = map(int, output.partition("RESULT")[2].split())
        assert errors == 0, output
        return Run(
            count / microseconds * 1e6, p99 / 1000, (self._redis_seconds() - before) / count * 1e6
        )


def converting(decisions):
    """Those that convert. A decision id is signed, so its hash is as good as a random number."""
    return [d for d in decisions if hash(d["decision_id"]) % 1000 < 1000 * RATES[int(d["arm"]) % 4]]


@contextmanager
def bench(appendfsync, seconds, rounds):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        # No rewrites of the append-only file: they would fall on one side or the other by chance.
        durable = {
            "appendonly": "yes",
            "appendfsync": appendfsync,
            "auto_aof_rewrite_percentage": 0,
        }
        redis = stack.enter_context(RedisServer(folder / "redis", **durable))
        keys = {"api_key": SERVING_KEY, "metrics_key": "metrics"}
        service = Server(folder / "service", redis_url=redis.url, workers=WORKERS, **keys)
        stack.enter_context(service)
        baseline_url = stack.enter_context(_baseline(folder, f"{redis.url}/1"))
        yield Bench(folder, redis, service, baseline_url, seconds, rounds)


@contextmanager
def _baseline(folder, redis_url):
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "granian",
        "--interface",
        "wsgi",
        "--port",
        str(port),
        "--no-log",
    ]
    command += ["--workers", str(WORKERS), "--blocking-threads", "1", "benchmarks.baseline:app"]
    environment = clean_environment(REDIS_URL=redis_url, PROMETHEUS_MULTIPROC_DIR=str(folder))
    url = f"http://127.0.0.1:{port}"

    def answers():
        try:
            return httpx.post(f"{url}/choose", json={"experiment": "e"}, trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(command, env=environment) as process:
        try:
            wait_until(answers, "the baseline answers")
            yield url
        finally:
            process.terminate()


def table(title, *columns):
    """Starts a Markdown table, and returns the function that prints a row of it."""

    def row(*cells):
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))
    return row
