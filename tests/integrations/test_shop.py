"""The example shop, while the service is killed and restarted."""

import re
import sys

import httpx

from tests.integrations.commands import ROOT, serving
from tests.support.programs import clean_environment, free_port, wait_until
from upperhand_client import Client


class Visitor:
    def __init__(self, shop):
        self._shop = shop
        self._options = {"timeout": 60, "trust_env": False, "verify": False, "cookies": {}}

    def look(self):
        response = httpx.get(self._shop, **self._options)
        self._options["cookies"].update(response.raise_for_status().cookies)
        return re.search("<button>(.*)</button>", response.text)[1]

    def buy(self):
        response = httpx.post(f"{self._shop}/orders", **self._options)
        assert response.status_code == 303


def test_pages_are_served_and_orders_count_once_through_a_crash(start_service):
    service = start_service(api_key="shop")
    port = free_port()
    shop = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "flask", "--app", ROOT / "examples/shop/app.py", "run"]
    # A long deadline, so that a busy machine is not taken for an outage.
    env = clean_environment(UPPERHAND_URL=service.url, UPPERHAND_API_KEY="shop", SHOP_DEADLINE="30")

    with (
        Client(service.url, service.admin_key) as admin,
        serving([*command, f"--port={port}"], f"{shop}/thanks", env=env),
    ):
        admin.put_experiment("buy-button", {"arms": ["plain", "urgent", "friendly"]})
        visitors = [Visitor(shop) for _ in range(30)]
        labels = [visitor.look() for visitor in visitors]
        assert len(set(labels)) == 3

        # A visit during a pause must not cost a visitor their counted decision.
        admin.put_experiment("buy-button", {"status": "paused"})
        assert visitors[0].look() == "Buy"
        admin.put_experiment("buy-button", {"status": "running"})

        service.kill()
        assert [visitor.look() for visitor in visitors] == ["Buy", *labels[1:]]
        newcomer = Visitor(shop)
        assert newcomer.look() == "Buy"
        for visitor in [*visitors, newcomer]:
            visitor.buy()
        service.start()

        def sums():
            return [arm["reward_sum"] for arm in admin.report("buy-button")["arms"]]

        expected = [labels.count(label) for label in ("Buy", "Buy it now", "Yes, please")]
        wait_until(lambda: sums() == expected, "the queued rewards arrive")
        wait_until(lambda: Visitor(shop).look() != "Buy", "newcomers get other arms again")
        metrics = service.http.get("/metrics").text
        received = re.findall(r'upperhand_rewards_total{status="(\w+)"} ([1-9]\d*)', metrics)
        assert received == [("accepted", "30")]
