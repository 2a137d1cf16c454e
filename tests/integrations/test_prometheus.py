"""A real Prometheus, configured from deploy/, scraping a two-worker service."""

import json
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import pytest

from tests.integrations.commands import ROOT, run, serving
from tests.support.programs import free_port, require, wait_until
from upperhand_client import Client

DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboards/upperhand.json").read_text())


@pytest.fixture
def scraped(start_service):
    return start_service(workers=2, metrics_key="metrics")


@pytest.fixture
def query(scraped, tmp_path):
    """Starts Prometheus, and gives a function from PromQL to {label values: value}."""
    folder = shutil.copytree(ROOT / "deploy/prometheus", tmp_path / "prometheus")
    (folder / "upperhand_metrics_key").write_text("metrics")
    config = folder / "prometheus.yml"
    text = config.read_text().replace("upperhand:8000", scraped.url.removeprefix("http://"))
    config.write_text(text.replace("/run/secrets/", "").replace("15s", "1s"))
    run([require("promtool"), "check", "config", config])
    address = f"127.0.0.1:{free_port()}"
    http = httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False)

    def query(promql):
        reply = http.get("/api/v1/query", params={"query": promql})
        rows = reply.raise_for_status().json()["data"]["result"]
        return {" ".join(row["metric"].values()): float(row["value"][1]) for row in rows}

    options = [
        f"--config.file={config}",
        f"--web.listen-address={address}",
        f"--storage.tsdb.path={folder / 'data'}",  # Debian's default is a system folder
    ]
    with http, serving([require("prometheus"), *options], f"http://{address}/-/ready"):
        wait_until(lambda: query("sum(up)") == {"": 1}, "Prometheus scrapes", 60)
        yield query


def test_totals_equal_the_clients_and_every_panel_has_data(scraped, query):
    def visitors(thread):
        # A connection each, to reach both workers. A retry would be a request that we miss.
        with Client(scraped.url, retries=0, timeout=60) as client:
            decisions = [client.choose("shop", user=f"{thread}.{n % 80}") for n in range(100)]
            decisions += client.choose_batch([{"experiment": "shop"}] * 200)
            return decisions, [client.reward(d).status for d in decisions[:100:2]]

    with Client(scraped.url, scraped.admin_key, timeout=60) as admin:
        admin.put_experiment("shop", {"arms": ["a", 'b "quoted"\n']})
        admin.put_experiment("silent", {"arms": ["a", "b"]})
        with ThreadPoolExecutor(12) as pool:
            results = list(pool.map(visitors, range(12)))
        unrewarded = admin.choose_batch([{"experiment": "silent"}] * 5000)

    decisions = [decision for made, _ in results for decision in made]
    statuses = [status for _, received in results for status in received]
    expected = {
        "sum by (reason) (upperhand_decisions_total)": [d.reason for d in decisions + unrewarded],
        "sum by (status) (upperhand_rewards_total)": statuses,
        'sum by (route) (upperhand_requests_total{method="POST"})': (
            ["/choose"] * 1200 + ["/choose/batch"] * 17 + ["/reward"] * 600
        ),
        'max by (arm) (upperhand_arm_pulls{experiment="shop"})': [
            decision.arm for decision in decisions if decision.reason == "policy"
        ],
    }
    for promql, items in expected.items():
        wait_until(lambda q=promql, items=items: query(f"{q} > 0") == Counter(items), promql)
    assert query("sum(upperhand_arm_reward)") == {"": statuses.count("accepted")}
    alert = 'ALERTS{alertname="UpperhandNoRewards",experiment="silent"}'
    wait_until(lambda: query(alert), alert)

    metrics = scraped.http.get("/metrics").text
    assert run([require("promtool"), "check", "metrics"], input=metrics) == ""
    for page in "deploy/prometheus/alerts.yml", "docs/monitoring.md":
        for metric in re.findall(r"\bupperhand_\w+", (ROOT / page).read_text()):
            assert re.search(rf"\b{metric}\b", metrics), metric

    [variable] = [v["query"] for v in DASHBOARD["templating"]["list"] if v["type"] == "query"]
    metric, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable).groups()
    assert set(query(f"group by ({label}) ({metric})")) == {"shop", "silent"}
    for panel in DASHBOARD["panels"]:
        for target in panel.get("targets", []):
            promql = target["expr"].replace("$experiment", "shop").replace("$__rate_interval", "1m")
            wait_until(partial(query, promql), promql)
