"""Keys, origins and hosts."""

import pytest

from tests.support.api import Api, assert_problem
from tests.support.server import Server

ORIGIN = "https://shop.example"
KEYED = {
    "admin_key": "admin",
    "api_key": "old,new",
    "metrics_key": "scrape",
    "allowed_origins": ORIGIN,
}


@pytest.fixture(scope="module", params=["front", "flask"])
def keyed(request, tmp_path_factory, redis_server, bare_flask):
    """A client that sends no key, of a service that needs them all."""
    if request.param == "flask":
        yield bare_flask(None, **KEYED)
        return
    folder = tmp_path_factory.mktemp("keyed")
    with (
        Server(folder, redis_url=redis_server.url, workers=1, **KEYED) as server,
        server.client() as http,
    ):
        yield http


@pytest.fixture(params=["front", "flask"])
def keyless(request, service, bare_flask):
    """The same, of a service on loopback with only an admin key."""
    with service.client() if request.param == "front" else bare_flask(None) as http:
        yield http


@pytest.mark.parametrize(
    ("route", "opened_by", "status"),
    [
        ("POST /choose", {"old", "new", "admin"}, 400),
        ("POST /reward/batch", {"old", "new", "admin"}, 400),
        ("POST /ofrep/v1/evaluate/flags/e", {"old", "new", "admin"}, 400),
        ("POST /ofrep/v1/evaluate/flags", {"old", "new", "admin"}, 400),
        ("GET /metrics", {"scrape", "admin"}, 200),
        ("GET /experiments", {"admin"}, 200),
        ("GET /experiments/e/decisions", {"admin"}, 404),
        ("DELETE /experiments/e", {"admin"}, 404),
    ],
)
def test_each_key_opens_only_its_routes(keyed, route, opened_by, status):
    def answer(headers):
        return keyed.request(*route.split(), headers=headers).status_code

    for key in ("old", "new", "scrape", "admin"):
        expected = status if key in opened_by else 403
        assert answer({"Authorization": f"bearer {key}"}) == answer({"X-API-Key": key}) == expected
    for wrong in ({}, {"X-API-Key": "old,new"}, {"X-API-Key": "admi"}, {"Authorization": "Bearer"}):
        assert answer(wrong) == 401


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/openapi.json"])
def test_probes_need_no_key(keyed, path):
    assert keyed.get(path).status_code == 200


def test_only_an_allowed_origin_can_read_and_only_serving_routes(keyed, name):
    keyed.put(f"/experiments/{name}", json={"arms": ["a", "b"]}, headers={"X-API-Key": "admin"})

    def allowed(method, path, origin):
        headers = {"Origin": origin, "X-API-Key": "admin"}
        reply = keyed.request(method, path, headers=headers, json={"experiment": name})
        assert reply.status_code == 200
        return reply.headers.get("access-control-allow-origin")

    for method in ("OPTIONS", "POST"):
        assert allowed(method, "/choose", ORIGIN) == ORIGIN
        assert allowed(method, "/choose", ORIGIN + ".test") is None
    assert allowed("GET", "/experiments", ORIGIN) is None


def test_loopback_needs_no_serving_key_but_always_the_admin_key(keyless):
    assert keyless.post("/choose", json={"experiment": "none"}).status_code == 404
    assert keyless.get("/metrics").status_code == 200
    assert_problem(reply := keyless.get("/experiments"), 401, "admin key")
    assert reply.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": ORIGIN},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "rebound.example"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_without_a_key_foreign_pages_and_hosts_are_refused(keyless, headers):
    assert_problem(keyless.post("/choose", json={"experiment": "none"}, headers=headers), 403)
    assert_problem(keyless.get("/metrics", headers=headers), 403)


def test_another_wsgi_server_cannot_expose_keyless_routes(bare_flask, flask_http, name):
    Api(flask_http, name).create()
    outsider = bare_flask(None, peer="203.0.113.9")  # In process: only the address is pretended.
    assert_problem(outsider.post("/choose", json={"experiment": name}), 403, "UPPERHAND_API_KEY")
