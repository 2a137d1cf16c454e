"""Users' text stays text, and other origins get nothing."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.browser import static_site
from tests.support.programs import clean_environment, require

ODD_NAMES = [
    "\"'); $(touch made) `touch made` \\ \u202e\n#",
    '<img src=x onerror="document.title=1"></script>',
    "=SUM(A1:A9)",
    "__proto__",
    "payload",
]
EXACT = '{"2":1.0,"1":12345678901234567890123,"payload":["<i>\\\\\\"]}",{},[],-0.0]}'


def test_names_and_payloads_stay_text(tab, service, api, tmp_path):
    api.create([{"name": each, "payload": {each: each}} for each in ODD_NAMES])
    api.reward_many([each for each in api.choose_many(200) if each["arm"] == ODD_NAMES[1]])
    tab.open(service, api.name)
    page = tab.page
    assert tab.rows.locator("bdi").all_text_contents() == ODD_NAMES
    assert page.locator(".legend bdi").all_text_contents() == ODD_NAMES * 2

    tab.press(f"Payload: {ODD_NAMES[1]}")
    assert json.loads(tab.field("Payload").input_value()) == {ODD_NAMES[1]: ODD_NAMES[1]}
    tab.press("Cancel")
    tab.press(f"Pin: {ODD_NAMES[1]}")
    tab.save()
    expect(tab.verdict).to_contain_text(ODD_NAMES[1])
    expect(page.locator("body img, body script")).to_have_count(1)  # the logo
    api.configure(winner=None)

    require("curl")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for language, program in (("Python", sys.executable), ("curl", require("sh"))):
        api.http.post(f"{api.path}/reset").raise_for_status()
        page.get_by_label("Language").select_option(language)
        tab.press("Copy")
        code = page.evaluate("navigator.clipboard.readText()")
        assert code == page.locator("pre").text_content()
        assert service.admin_key not in code
        assert "\u202e" not in code
        environment = clean_environment(no_proxy="*")
        subprocess.run([program, "-c", code], cwd=tmp_path, env=environment, check=True)
        assert api.totals() == (1, 1)
    assert list(tmp_path.iterdir()) == []


def test_payloads_survive_edits_exactly(tab, service, api):
    body = f'{{"arms": [{{"name": "a", "payload": {EXACT}}}, "b"]}}'
    api.http.put(api.path, content=body).raise_for_status()
    tab.open(service, api.name)

    tab.press("Payload: a")
    tab.save()
    expect(tab.page.get_by_text("Nothing was changed.")).to_be_visible()
    tab.press("Payload: b")
    tab.refused({"Payload": '1, "paused": true'}, "not valid JSON")
    tab.save({"Payload": "[2.0, 9007199254740993]"})
    tab.press("Add an arm")
    tab.refused({"Name": "a"}, "already an arm")
    tab.save({"Name": "c", "Payload": EXACT})

    report = api.http.get(api.path).text
    assert report.count(f'"payload":{EXACT}') == 2
    assert '"payload":[2.0,9007199254740993]' in report


@pytest.fixture
def other_origin(tmp_path):
    """Another port of the same host, which would share any cookie."""
    with static_site(tmp_path) as port:
        yield f"http://127.0.0.1:{port}"


ATTEMPTS = """async ([url, name]) => {
  const path = `${url}/experiments/${name}`;
  const choice = JSON.stringify({ experiment: name });
  const calls = [
    [`${url}/experiments`], [path], [`${path}/decisions`], [`${url}/metrics`],
    [path, { method: "PUT", body: '{"status": "paused"}' }],
    [path, { method: "DELETE" }],
    [`${path}/reset`, { method: "POST", mode: "no-cors" }],
    [`${url}/choose`, { method: "POST", mode: "no-cors", body: choice }],
  ];
  const texts = calls.map(([target, options]) =>
    fetch(target, { credentials: "include", ...options }).then((reply) => reply.text(), () => ""));
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.src = `${url}/#experiment=${name}`;
  await new Promise((loaded) => { frame.onload = loaded; });
  return (await Promise.all(texts)).join("") + Object.values(sessionStorage).join("");
}"""


def test_another_origin_can_neither_read_nor_change(tab, service, api, other_origin):
    api.create()
    api.choose()
    before = api.report()["etag"]
    tab.open(service, api.name)

    tab.page.goto(other_origin)
    assert tab.page.evaluate(ATTEMPTS, [service.url, api.name]) == ""
    assert any("frame-ancestors" in error for error in tab.errors)
    assert (api.report()["etag"], api.totals()) == (before, (1, 0))

    # The tab was signed in throughout.
    tab.page.goto(f"{service.url}/#experiment={api.name}")
    expect(tab.figure("Decisions")).to_have_text("1")
    tab.errors.clear()
