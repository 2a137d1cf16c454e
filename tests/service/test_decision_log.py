"""Exporting the log."""

import csv
import io
import json

from tests.support.api import assert_problem, samples


def page(api, cursor="", **params):
    reply = api.http.get(f"{api.path}/decisions", params={"cursor": cursor, **params})
    headers = reply.raise_for_status().headers
    events = [json.loads(line) for line in reply.content.splitlines()]
    more = headers["Upperhand-More"] == "true"
    return events, headers["Upperhand-Cursor"], int(headers["Upperhand-Dropped"]), more


def test_events_hold_what_was_answered(served):
    served.create(reward={"max": 10})
    decision = served.choose(user="u")
    served.choose(user="u")
    served.choose(peek=True)
    forced = served.choose(force="b")
    served.reward(user="u", reward=2.5)
    served.reward(user="u", reward=2.5)
    events, *_ = page(served)
    assert all(event.pop("time").endswith("Z") for event in events)
    fields = ("decision_id", "arm", "probability", "reason")
    assert events == [
        *(
            {"type": "decision", **{field: d[field] for field in fields}}
            for d in (decision, forced)
        ),
        {
            "type": "reward",
            "decision_id": decision["decision_id"],
            "arm": decision["arm"],
            "reward": 2.5,
            "status": "accepted",
        },
    ]


def test_the_cursor_drains_without_gap_or_repeat_while_traffic_goes_on(served):
    served.create()
    sent, drained, cursor, more = [], [], "", True
    while more or len(sent) < 3000:
        if len(sent) < 3000:
            sent += served.choose_many(1 + len(sent) % 700)
        events, cursor, dropped, more = page(served, cursor, limit=333)
        assert (dropped, len(events) <= 333) == (0, True)
        drained += events
    assert [event["decision_id"] for event in drained] == [d["decision_id"] for d in sent]
    assert page(served, cursor) == ([], cursor, 0, False)


def test_the_cap_drops_the_oldest_and_says_how_many(served):
    served.create(log_size=500)
    served.choose_many(10)
    _, cursor, *_ = page(served)
    sent = [decision for _ in range(50) for decision in served.choose_many(100)]
    events, cursor, dropped, _ = page(served, cursor)
    assert 500 <= len(events) <= 800
    assert [event["decision_id"] for event in events] == [d["decision_id"] for d in sent[dropped:]]
    served.configure(log_size=0)
    served.choose_many(7)
    assert page(served, cursor)[::2] == ([], 7)


def test_a_cursor_from_before_a_reset_starts_at_the_new_run(served):
    served.create()
    served.choose_many(10)
    _, cursor, *_ = page(served)
    served.http.post(f"{served.path}/reset")
    served.choose_many(3)
    assert len(page(served, cursor)[0]) == 3
    assert_problem(served.http.get(f"{served.path}/decisions?cursor=x"), 400, "cursor")


def test_arm_names_stay_text_in_the_csv_and_the_metrics(served):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "'quoted"]
    others = ['a,"b"\nc', 'x"} 1\nupperhand_fake{a="', "back\\slash", "<b>", "日本語"]
    served.create(formulas + others)
    for arm in formulas + others:
        served.choose(force=arm)
    text = served.http.get(f"{served.path}/decisions?format=csv").text
    cells = [row["arm"] for row in csv.DictReader(io.StringIO(text, newline=""))]
    assert cells == [f"'{arm}" for arm in formulas] + others
    series = samples(served.http)
    for arm in formulas + others:
        assert series["upperhand_arm_pulls", ("arm", arm), ("experiment", served.name)] == 0
    assert not any(name == "upperhand_fake" for name, *_ in series)
