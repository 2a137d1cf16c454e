"""Running an experiment from start to finish, in the browser."""

import json
import re

from playwright.sync_api import expect

from tests.dashboard.tab import PHONE
from tests.support.programs import wait_until


def send_traffic(api, count, best, **reward):
    """Every other decision for the best arm converts, and no other does."""
    decisions = api.choose_many(count)
    api.reward_many([each for each in decisions if each["arm"] == best][::2], **reward)


def test_an_experiment_from_sign_in_to_a_pinned_winner(tab, service, api):
    page = tab.page
    page.goto(service.url)
    page.get_by_label("Admin key").fill("wrong ключ")
    tab.press("Sign in")
    expect(page.get_by_text("That is not the admin key.")).to_be_visible()
    tab.allow_failed_requests()
    page.get_by_label("Admin key").fill(service.admin_key)
    tab.press("Sign in")

    tab.press("New experiment")
    tab.save({"Name": api.name, "Arms": "control\ngreen\n010\n"})
    expect(tab.verdict).to_have_text("Waiting for the first visitor.")
    assert list(api.column("name")) == ["control", "green", "010"]

    send_traffic(api, 300, "green")
    expect(tab.figure("Decisions")).to_have_text("300")
    expect(tab.verdict).to_contain_text("“green” is ahead")
    expect(page.locator("canvas")).to_have_count(2)

    tab.press("Pause: 010")
    expect(tab.button("Resume: 010")).to_be_visible()
    assert api.column("paused") == {"control": False, "green": False, "010": True}

    tab.press("Pin: green")
    expect(tab.dialog).to_contain_text("not proven")
    tab.save()
    expect(tab.verdict).to_have_text("Concluded: everyone gets “green”.")
    assert api.choose()["reason"] == "winner"
    expect(page.get_by_role("region", name="History").locator("li")).to_have_count(3)

    tab.press("Unpin winner")
    expect(tab.verdict).to_contain_text("ahead")
    tab.press("Pause experiment")
    tab.save()
    expect(tab.verdict).to_have_text("Paused: everyone gets “control”.")
    tab.press("Resume experiment")
    expect(tab.verdict).to_contain_text("ahead")
    assert api.choose()["reason"] == "policy"

    assert all(url.startswith(f"{service.url}/") for url in tab.requests)
    assert not any(service.admin_key in url for url in [*tab.requests, page.url])
    assert page.context.cookies() == []


def test_a_proven_winner_in_revenue_units(tab, service, api):
    api.create(reward={"max": 500}, policy={"name": "uniform"}, window_seconds=1, holdout=0.2)

    def is_proven():
        decisions = api.choose_many(500)
        for arm, amount in (("a", 40), ("b", 80)):
            api.reward_many([each for each in decisions if each["arm"] == arm], reward=amount)
        return api.report()["verdict"]["winner"]

    wait_until(is_proven, "b wins")
    tab.open(service, api.name)
    expect(tab.verdict).to_have_text(re.compile(r"“b” wins, about \d+% better than the control\."))
    for arm, mean in enumerate(api.column("mean").values()):
        expect(tab.rows.nth(arm).locator(".estimate b")).to_have_text(f"{mean:.2f}")
    expect(tab.figure("Gain over the holdout")).to_have_text(re.compile(r"\+[\d.]+%"))
    tab.press("Pin the winner")
    tab.save()
    assert api.report()["winner"] == "b"


def test_settings_change_only_what_was_edited_and_respect_other_edits(tab, service, api):
    api.create(window_seconds=5400)
    tab.open(service, api.name)
    tab.press("Settings")
    tab.field("Policy").select_option("epsilon-greedy")
    api.configure(window_seconds=60)
    tab.refused({"epsilon": "0.25", "Holdout (%)": "7"}, "Changed window_seconds from 5400 to 60")
    tab.allow_failed_requests()
    assert api.report()["holdout"] == 0
    tab.save()
    report = api.report()
    assert report["policy"] == {"name": "epsilon-greedy", "epsilon": 0.25}
    assert (report["holdout"], report["window_seconds"]) == (0.07, 60)

    tab.page.get_by_role("link", name="All experiments").click()
    tab.press("New experiment")
    tab.refused({"Name": api.name, "Arms": "a\nb\nc"}, "already an experiment")
    tab.allow_failed_requests()
    assert api.report()["etag"] == report["etag"]


def test_warnings_the_log_reset_and_delete(tab, service, api):
    api.create()
    api.choose(user="u1")
    api.choose_many(1000)
    tab.open(service, api.name)
    expect(tab.page.get_by_text("No reward has arrived")).to_be_visible()

    # Small pages, so that the file is put together from several.
    tab.page.route(
        "**/decisions?*",
        lambda route: route.continue_(url=re.sub(r"limit=\d+", "limit=400", route.request.url)),
    )
    for label, kind in (("CSV", "csv"), ("JSON Lines", "jsonl")):
        with tab.page.expect_download() as saved:
            tab.press(f"Download {label}")
        whole = api.http.get(f"{api.path}/decisions", params={"format": kind}).content
        assert saved.value.path().read_bytes() == whole
    assert json.loads(whole.splitlines()[1000])["type"] == "decision"

    tab.press("Forget a user")
    tab.save({"User id": "u1"})
    assert api.report()["users"] == 0

    confirmation = f"Type {api.name} to confirm"
    tab.press("Reset")
    tab.refused({confirmation: "yes"}, "not the experiment’s name")
    assert api.totals() == (1001, 0)
    tab.save({confirmation: api.name})
    expect(tab.figure("Decisions")).to_have_text("0")
    expect(tab.page.locator("canvas")).to_have_count(0)

    tab.press("Delete")
    tab.save({confirmation: api.name})
    expect(tab.button("New experiment")).to_be_visible()
    tab.allow_failed_requests()
    assert api.http.get(api.path).status_code == 404


def test_by_keyboard_while_the_page_updates(tab, service, api):
    api.create()
    tab.open(service, api.name)
    keys = tab.page.keyboard

    def tab_to(name):
        for _ in range(20):
            keys.press("Tab")
            if tab.button(name).evaluate("button => button === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {name}")

    def traffic_arrives(total):
        send_traffic(api, 50, "b")
        tab.update_now()
        expect(tab.figure("Decisions")).to_have_text(total)

    tab_to("Add an arm")
    keys.press("Enter")
    keys.type("half")
    traffic_arrives("50")
    keys.type("-typed\n")
    expect(tab.rows).to_have_count(3)
    expect(tab.button("Add an arm")).to_be_focused()

    tab_to("Pause: half-typed")
    traffic_arrives("100")
    keys.press("Space")
    expect(tab.button("Resume: half-typed")).to_be_focused()
    keys.press("Shift+Tab")
    keys.press("Enter")
    expect(tab.field("Payload")).to_be_focused()
    keys.press("Escape")
    expect(tab.button("Payload: half-typed")).to_be_focused()


def test_200_arms_with_long_names_on_a_phone(tab, service, api):
    names = [f"{number:03}{'W' * 253}" for number in range(200)]
    api.create([{"name": each, "payload": "x" * 500} for each in names], policy={"name": "uniform"})
    send_traffic(api, 4000, names[150])
    tab.page.set_viewport_size(PHONE)
    tab.page.emulate_media(color_scheme="dark")
    tab.open(service, api.name)
    expect(tab.page.get_by_text("1–10 of 200")).to_be_visible()
    expect(tab.page.get_by_text("192 more")).to_be_visible()
    assert tab.overflow() == 0

    tab.page.get_by_label("Order of arms").select_option("Best rate first")
    expect(tab.rows.first).to_contain_text(names[150])
    tab.page.get_by_label("Filter arms").fill("199w")
    expect(tab.rows).to_have_count(1)
    for opener in (f"Pin: {names[199]}", "Settings"):
        tab.press(opener)
        expect(tab.dialog).to_be_visible()
        assert tab.overflow() == 0
        tab.press("Cancel")


def test_rows_hold_still_under_the_pointer(tab, service, api):
    api.create([f"arm{number}" for number in range(12)])
    tab.open(service, api.name)
    tab.button("Pause: arm0").hover()
    api.configure(policy={"name": "uniform", "weights": {f"arm{n}": n // 11 for n in range(12)}})
    api.choose_many(10)
    tab.update_now()
    expect(tab.figure("Decisions")).to_have_text("10")
    expect(tab.rows.first).to_contain_text("arm0")
    tab.page.mouse.move(0, 0)
    tab.update_now()
    expect(tab.rows.first).to_contain_text("arm11")
