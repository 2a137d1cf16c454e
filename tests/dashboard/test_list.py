"""The list of experiments, and what the dashboard says when the service fails it."""

from playwright.sync_api import expect

from tests.dashboard.tab import PHONE
from tests.support.api import Api
from tests.support.server import Server


def test_the_list_through_growth_an_outage_and_a_new_key(tab, tmp_path, redis_server, name):
    page = tab.page
    settings = {"redis_url": redis_server.url, "key_prefix": name, "workers": 1}
    with Server(tmp_path, **settings) as service:
        tab.open(service)
        expect(page.get_by_text("No experiments yet")).to_be_visible()
        for number in range(60):
            Api(service.http, f"test-{number:02}-{'w' * 92}").create()
        page.reload()
        expect(page.get_by_text("1–25 of 60")).to_be_visible()
        tab.press("Next")
        tab.press("Next")
        expect(tab.rows).to_have_count(10)
        page.get_by_label("Filter experiments").fill("TEST-07")
        expect(tab.rows).to_have_count(1)
        page.set_viewport_size(PHONE)
        assert tab.overflow() == 0
        tab.rows.get_by_role("link").click()
        expect(tab.verdict).to_be_visible()
        assert tab.overflow() == 0
        page.goto(f"{service.url}/#experiment=absent")
        expect(page.get_by_text("no experiment with this name")).to_be_visible()
        page.go_back()
        expect(tab.verdict).to_be_visible()

    tab.update_now()
    outage = page.get_by_role("alert")
    expect(outage).to_contain_text("The service cannot be reached. This page is as of")
    expect(tab.verdict).to_be_visible()

    with Server(tmp_path, **settings, port=service.port, admin_key="another-key") as new:
        tab.update_now()
        expect(page.get_by_text("no longer accepts your key")).to_be_visible()
        page.get_by_label("Admin key").fill(new.admin_key)
        tab.press("Sign in")
        expect(tab.verdict).to_be_visible()
        expect(page.locator("#outage")).to_be_empty()
        tab.press("Sign out")
        page.reload()
        expect(page.get_by_label("Admin key")).to_be_focused()
    tab.allow_failed_requests()
