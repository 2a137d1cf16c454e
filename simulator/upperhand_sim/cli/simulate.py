"""`upperhand simulate` and `upperhand compare`."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from upperhand.cli.options import F, connect, key_options
from upperhand_sim.cli import common
from upperhand_sim.cli.common import numbers

if TYPE_CHECKING:
    from upperhand_sim.scenarios import Scenario
    from upperhand_sim.summary import Summary

COMPARED = (None, "thompson", "psi-ucb:psi=bernoulli", "psi-ucb", "epsilon-greedy", "uniform")
MOST_CELLS = 2_000_000
"""Runs × arms. A cell takes up to a few kilobytes."""

_OPTIONS = (
    click.option("--means", type=numbers, metavar="P,P,...", help="Each arm's conversion rate."),
    click.option("--scenario", metavar="NAME", help="Named conditions; `list` shows them."),
    click.option(
        "--horizon",
        type=common.HORIZON,
        show_default="the scenario's, or 100000, or 2000 with --url",
        help="Decisions in each run.",
    ),
    click.option("--runs", type=common.RUNS, show_default="200, or 10 with --url", help="Repeats."),
    common.seed_option,
    common.json_option,
    click.option(
        "--report",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        help="Also write a self-contained HTML page.",
    ),
    click.option("--url", metavar="URL", help="Use this running service, through its HTTP API."),
    key_options,
    click.option("--delay", type=float, help="A conversion's mean delay, in decisions."),
    click.option("--window", type=float, help="Conversions later than this many are dropped."),
    click.option("--slowness", type=numbers, metavar="X,X,...", help="Each arm's delay factor."),
    click.option("--swing", type=float, help="All rates follow a sine of this relative height."),
    click.option("--swing-period", type=float, help="The sine's period, in decisions."),
    click.option("--step", type=float, help="All rates are multiplied by this from --step-at on."),
    click.option("--step-at", type=int, help="The decision at which the step comes."),
    click.option("--orders", type=numbers, metavar="V,V,...", help="Each arm's mean order value."),
    click.option("--order-spread", type=float, help="The standard deviation of an order's log."),
    click.option("--reward-max", type=float, help="The top of the reward range, for --orders."),
    click.option("--last-arm-at", type=int, help="The decision at which the last arm is added."),
)


def _options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command(cls=common.Command)
@click.option("--policy", metavar=common.POLICY, show_default="the service's default")
@_options
def simulate(policy: str | None, as_json: bool, **options: Any) -> None:
    """Replay arms against a policy and check the regret guarantee.

    Exits 0 if it holds, 1 if it is violated, 2 on bad usage, 3 if the check is inconclusive, and
    4 if it could not be made.
    """
    from upperhand_sim.reports import terminal

    summaries = _measure([policy], **options)
    if as_json:
        terminal.print_json(summaries[0])
    else:
        terminal.print_summaries(summaries)
    click.get_current_context().exit(common.EXIT_CODES[summaries[0].verdict])


@click.command(cls=common.Command)
@click.option("--policy", metavar=common.POLICY, multiple=True, help="Repeat it for each policy.")
@_options
def compare(policy: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Simulate several policies side by side.

    Exits 0 whatever the verdicts, as a yardstick is expected to violate the guarantee.
    """
    from upperhand_sim.reports import terminal

    summaries = _measure(policy or COMPARED, **options)
    if as_json:
        terminal.print_json({"results": summaries})
    else:
        terminal.print_summaries(summaries)


def _measure(
    specs: Sequence[str | None],
    *,
    scenario: str | None,
    horizon: int | None,
    runs: int | None,
    seed: int,
    report: Path | None,
    url: str | None,
    admin_key: str | None,
    data_dir: str,
    **flags: Any,
) -> "list[Summary]":
    from upperhand_sim import in_process, over_http
    from upperhand_sim.reports import page, terminal
    from upperhand_sim.summary import summarise

    named = None if scenario is None else _read_scenario(scenario)
    conditions = common.read_conditions(named.conditions if named else None, flags)
    policies = [common.read_policy(spec, conditions, url) for spec in specs]
    horizon = horizon or (named.horizon if named else 100_000 if url is None else 2000)
    runs = runs or (200 if url is None else 10)
    if runs * conditions.arms > MOST_CELLS:
        raise click.UsageError(f"--runs times the number of arms can be at most {MOST_CELLS:,}.")
    if report and not report.parent.is_dir():
        raise click.UsageError(f"--report: the folder {report.parent} does not exist.")

    summaries = []
    with ExitStack() as stack:
        client = None if url is None else stack.enter_context(connect(url, admin_key, data_dir))
        run = in_process.run if client is None else partial(over_http.run, client)
        for label, policy in policies:
            with terminal.progress_bar(label, horizon) as progress:
                outcome = run(policy, conditions, horizon, runs, seed, progress)
            summaries.append(summarise(label, policy, conditions, seed, outcome))
    if report:
        report.write_text(page.render(summaries), "utf-8")
    return summaries


def _read_scenario(name: str) -> "Scenario":
    from upperhand_sim.scenarios import SCENARIOS

    if name == "list":
        for known, scenario in SCENARIOS.items():
            click.echo(f"{known:<15}{scenario.description}")
        click.get_current_context().exit()
    if name not in SCENARIOS:
        raise click.UsageError(
            f"No scenario is called {name!r}; choose from {', '.join(SCENARIOS)}."
        )
    return SCENARIOS[name]
