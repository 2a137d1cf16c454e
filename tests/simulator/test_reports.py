"""The HTML report stands alone, and neither report lets a label be anything but text."""

import pytest

from tests.simulator.commands import upperhand
from tests.support.browser import chromium
from upperhand.policies.uniform import Uniform
from upperhand_sim import in_process
from upperhand_sim.conditions import Conditions
from upperhand_sim.reports import page, terminal
from upperhand_sim.summary import summarise


def summary(label):
    conditions = Conditions((0.9, 0.5))
    return summarise(
        label, Uniform(), conditions, 0, in_process.run(Uniform(), conditions, 50, 1, 0)
    )


def test_a_label_is_text_in_the_page():
    assert "<i>x" not in page.render([summary("</script><i>x"), summary("other")])


def test_a_label_is_text_in_the_terminal(capsys):
    terminal.print_summaries([summary("[/red]:smile:")])
    assert "[/red]:smile:" in capsys.readouterr().out


@pytest.mark.parametrize("runs", [1, 20])
def test_the_page_draws_its_plots_without_the_network(tmp_path, runs):
    report = tmp_path / "report.html"
    upperhand(f"simulate --means .9,.5 --horizon 2000 --runs {runs} --report {report}")
    errors, requests = [], []
    with chromium() as browser:
        tab = browser.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(report.as_uri())
        assert tab.locator("canvas").count() == 2
        whole, close = (tab.locator(f"#{id_} .u-legend").inner_text() for id_ in ("whole", "close"))
    assert (errors, requests) == ([], [report.as_uri()])
    assert "bound" in whole
    for line in ("live-ucb", "95th pct", "Lai-Robbins", "2K"):
        assert line in close
