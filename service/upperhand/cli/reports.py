"""`upperhand list` and `upperhand report`."""

import json
from collections.abc import Iterable
from typing import Any

import click

from upperhand.cli.options import connect, one_line_errors, printable, service_options

_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead.")


@click.command("list")
@_json_option
@service_options
def list_(as_json: bool, url: str, admin_key: str | None, data_dir: str) -> None:
    """List the experiments."""
    with one_line_errors(), connect(url, admin_key, data_dir) as client:
        experiments = client.experiments(page_size=1000)
    if as_json:
        click.echo(json.dumps(experiments, indent=2))
    elif not experiments:
        click.echo("There are no experiments yet. Create some with `upperhand apply FILE`.")
    else:
        rows = (
            [
                experiment["name"],
                _state(experiment),
                str(experiment["arm_count"]),
                f"{experiment['pulls']:,}",
                _amount(experiment["reward_sum"]),
                " ".join(warning["code"] for warning in experiment["warnings"]),
            ]
            for experiment in experiments
        )
        _table(["experiment", "state", "arms", "pulls", "rewards", "warnings"], rows)


@click.command()
@click.argument("name")
@_json_option
@service_options
def report(name: str, as_json: bool, url: str, admin_key: str | None, data_dir: str) -> None:
    """Show an experiment's arms, verdict and warnings."""
    with one_line_errors(), connect(url, admin_key, data_dir) as client:
        full = client.report(name)
    if as_json:
        click.echo(json.dumps(full, indent=2))
        return
    verdict = full["verdict"]
    click.echo(printable(f"{name}: {_state(full)}") + "\n")
    rows = (
        [
            arm["name"] + (" (paused)" if arm["paused"] else ""),
            f"{arm['pulls']:,}",
            _amount(arm["reward_sum"]),
            "" if arm["mean"] is None else f"{arm['mean']:.4g}",
            f"{arm['share']:.1%}",
            "control" if arm["name"] == full["control"] else _lift(lift),
        ]
        for arm, lift in zip(full["arms"], verdict["lifts"], strict=True)
    )
    _table(["arm", "pulls", "rewards", "mean", "share", "lift"], rows)
    click.echo("\n" + click.wrap_text(printable(verdict["explanation"])))
    if verdict["holdout_gain"]:
        click.echo(f"Gain over the holdout: {_lift(verdict['holdout_gain'])}")
    for warning in full["warnings"]:
        click.echo(click.wrap_text(printable(f"Warning: {warning['message']}")))


def _state(experiment: dict[str, Any]) -> str:
    if experiment["status"] == "paused":
        return "paused"
    if experiment["winner"] is not None:
        return f"pinned to {experiment['winner']}"
    return f"running {experiment['policy']['name']}"


def _amount(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def _lift(lift: dict[str, Any]) -> str:
    estimate, low, high = (
        "?" if lift[field] is None else f"{lift[field]:+.1%}" for field in ("lift", "low", "high")
    )
    return "not known yet" if lift["lift"] is None else f"{estimate} ({low} to {high})"


def _table(columns: list[str], rows: Iterable[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        *(Column(column, overflow="fold") for column in columns), box=None, pad_edge=False
    )
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000  # A pipe gets one line a row.
    console.print(table)
