"""Progress on standard error, and tables or JSON on standard output."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from upperhand_sim.load import Load
from upperhand_sim.reports import wording
from upperhand_sim.summary import Summary

COLOURS = {"holds": "green", "violated": "red", "inconclusive": "yellow"}
SATURATED = 0.8
"""With this much of a core in use, the load generator's threads are waiting for each other."""


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the work done so far. Shows nothing outside a terminal."""
    console = Console(stderr=True)
    name = TextColumn("{task.description}", markup=False)
    columns = (name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    hidden = not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=hidden) as progress:
        task = progress.add_task(label, total=total)
        yield lambda done: progress.update(task, completed=done)


def print_json(value: object) -> None:
    sys.stdout.write(msgspec.json.encode(value).decode() + "\n")


def print_summaries(summaries: list[Summary]) -> None:
    table = _table(*wording.COLUMNS)
    for summary in summaries:
        *cells, verdict = map(Text, wording.row(summary))
        verdict.stylize(COLOURS[summary.verdict])
        table.add_row(*cells, verdict)
    console = _console()
    console.print(wording.heading(summaries[0]), style="bold")
    console.print(Padding(table, (1, 0), expand=False))
    for note in wording.notes(summaries):
        console.print(note, soft_wrap=True)
    console.print(wording.KEY, style="dim", soft_wrap=True)


def print_load(load: Load) -> None:
    table = _table("latency, ms", "p50", "p95", "p99", "max")
    for route, latency in load.latency_ms.items():
        table.add_row(route, *map(wording.number, msgspec.structs.astuple(latency)))
    console = _console()
    console.print(
        f"{load.clients} clients, {load.seconds:.1f} s: {load.requests_per_second:,.0f} requests "
        f"and {load.decisions / load.seconds:,.0f} decisions a second",
        style="bold",
    )
    console.print(Padding(table, (1, 0), expand=False))
    if load.generator_cpu >= SATURATED:
        console.print("This process was the limit, not the service. Try --batch, or run several.")
    if load.counts_match:
        console.print(f"The counts match, over {load.decisions:,} decisions.", style="green")
    for mismatch in load.mismatches:
        console.print(mismatch, style="red")
    console.print()


def _console() -> Console:
    width = None if sys.stdout.isatty() else 1000  # a file or a pipe gets whole lines
    return Console(markup=False, emoji=False, highlight=False, width=width)


def _table(first: str, *figures: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(first, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
