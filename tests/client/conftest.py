import asyncio
import inspect
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.support.server import Server
from upperhand_client import AsyncClient, Client


class Proxy(ThreadingHTTPServer):
    """Stands before the service and spoils requests.

    A fault is "cut" (never forwarded), "lose" (applied, but not answered), "hang" (applied, and
    not answered until the test ends), a (status, body) to answer with, or None to behave. Each
    request takes the next of `faults`, or else `always`.
    """

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), Relay)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = httpx.Client(base_url=target, timeout=60, trust_env=False)
        self.faults, self.always, self.bodies = [], None, []
        self.ending = threading.Event()


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        proxy.bodies.append(json.loads(body or "null"))
        fault = proxy.faults.pop(0) if proxy.faults else proxy.always
        if fault == "cut":
            return
        if isinstance(fault, tuple):
            status, content = fault
        else:
            headers = {"Authorization": self.headers["Authorization"]}
            answer = proxy.upstream.post(self.path, content=body, headers=headers)
            status, content = answer.status_code, answer.content
        if fault == "hang":
            proxy.ending.wait()
        elif fault != "lose":
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class Awaited:
    """An AsyncClient with a blocking face, so that one test covers both clients."""

    def __init__(self, *args, **options):
        self._client = AsyncClient(*args, **options)
        self._loop = asyncio.Runner()

    def __getattr__(self, name):
        member = getattr(self._client, name)
        if inspect.iscoroutinefunction(member):
            return lambda *args, **kwargs: self._loop.run(member(*args, **kwargs))
        return member

    def close(self):
        self.aclose()
        self._loop.close()


@pytest.fixture(scope="session")
def service(tmp_path_factory, redis_server):
    """With a serving key, because the shared service lets a wrong one through."""
    folder = tmp_path_factory.mktemp("service")
    with Server(folder, redis_url=redis_server.url, api_key="api", key_prefix="client") as server:
        yield server


@pytest.fixture
def proxy(service):
    with Proxy(service.url) as server, server.upstream:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.ending.set()
        server.shutdown()


@pytest.fixture(params=[Client, Awaited], ids=["blocking", "asyncio"])
def connect(request, service):
    """Makes clients, with a deadline that a busy machine cannot miss."""
    clients = []

    def connect(url=service.url, key=service.admin_key, **options):
        clients.append(request.param(url, key, **{"deadline": 30, "timeout": 30} | options))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def admin(service):
    with Client(service.url, service.admin_key, timeout=30) as client:
        yield client


@pytest.fixture
def name(name, admin):
    """A new experiment. It sums rewards, so that one sent twice would show."""
    arms = [{"name": "a", "payload": {"n": 1}}, {"name": "b", "payload": {"n": 2}}]
    admin.put_experiment(name, {"arms": arms, "reward": {"max": 1000, "combine": "sum"}})
    yield name
    admin.delete_experiment(name)


@pytest.fixture
def totals(admin, name):
    """The experiment's pulls and its sum of rewards."""

    def totals():
        arms = admin.report(name)["arms"]
        return sum(arm["pulls"] for arm in arms), sum(arm["reward_sum"] for arm in arms)

    return totals
