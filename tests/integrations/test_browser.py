"""The page from docs/integrations.md, in Chromium."""

import os
import signal

import pytest
from playwright.sync_api import expect

from tests.integrations.commands import ROOT
from tests.integrations.snippets import snippets
from tests.support.browser import chromium, static_site
from tests.support.programs import wait_until
from upperhand_client import Client


@pytest.fixture
def site(tmp_path):
    """Serves a folder, and gives its port."""
    (folder := tmp_path / "site").mkdir()
    with static_site(folder) as port:
        yield folder, port


@pytest.fixture
def page():
    with chromium() as browser:
        yield browser.new_page()


def test_only_an_allowed_origin_rewards_as_its_page_closes(start_service, site, page):
    folder, port = site
    allowed, foreign = f"http://127.0.0.1:{port}", f"http://localhost:{port}"
    service = start_service(allowed_origins=allowed, api_key="SERVING_KEY")
    blocks = snippets(ROOT / "docs/integrations.md", service.url)
    [html] = [block.code for block in blocks if block.language == "html"]
    (folder / "index.html").write_text(html)

    with Client(service.url, service.admin_key) as admin:
        admin.put_experiment("headline", {"arms": ["short", "long"]})

        def total(field):
            return sum(arm[field] for arm in admin.report("headline")["arms"])

        with page.expect_event("pageerror"):
            page.goto(foreign)
        assert total("pulls") == 0

        page.goto(allowed)
        expect(page.locator("#offer")).to_contain_text("See", timeout=30_000)
        # The service is held until the page is gone, so only `keepalive` can save the reward.
        os.killpg(service.process.pid, signal.SIGSTOP)
        try:
            page.click("#offer")
            page.wait_for_url("**/offer")
        finally:
            os.killpg(service.process.pid, signal.SIGCONT)
        wait_until(lambda: total("reward_sum") == 1, "the reward counts")
        assert total("pulls") == 1
