"""Exit codes, one-line errors and the options that the simulator's commands share."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

import click

from upperhand.cli.options import printable

if TYPE_CHECKING:
    from upperhand.policies import Policy
    from upperhand_sim.conditions import Conditions

EXIT_CODES = {"holds": 0, "violated": 1, "inconclusive": 3}
BAD_USAGE, FAILED, INTERRUPTED = 2, 4, 130

HORIZON = click.IntRange(1, 10**12)
RUNS = click.IntRange(1, 10**6)
POLICY = "NAME[:key=value,...]"

seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="Fixes the traffic.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def _fail(message: str, exit_code: int) -> NoReturn:
    click.echo(f"Error: {printable(message)}", err=True)
    raise click.exceptions.Exit(exit_code)


class Command(click.Command):
    """A command whose errors are one line and never exit 1, which reports a finding."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            _fail(error.format_message(), BAD_USAGE)

    def invoke(self, ctx: click.Context) -> Any:
        from upperhand.client import UpperhandError
        from upperhand_sim.experiments import ServiceFault

        try:
            with _terminate_like_ctrl_c():
                return super().invoke(ctx)
        except click.UsageError as error:
            _fail(error.format_message(), BAD_USAGE)
        except (UpperhandError, ServiceFault, OSError, MemoryError) as error:
            _fail(str(error) or "Out of memory.", FAILED)
        except KeyboardInterrupt:
            _fail("Interrupted.", INTERRUPTED)


@contextmanager
def _terminate_like_ctrl_c() -> Iterator[None]:
    """So that a cancelled job deletes its experiments too."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def numbers(text: str) -> tuple[float, ...]:
    """A click type for a list such as 0.9,0.8."""
    try:
        return tuple(float(part) for part in text.split(","))
    except ValueError:
        raise ValueError(f"{text!r} is not a list of numbers such as 0.9,0.8.") from None


def read_conditions(base: "Conditions | None", given: dict[str, Any]) -> "Conditions":
    """The conditions from the flags that were given, on top of a scenario's."""
    from dataclasses import replace

    from upperhand.contract import limits
    from upperhand_sim.conditions import Conditions

    given = {name: value for name, value in given.items() if value is not None}
    if base is None and "means" not in given:
        raise click.UsageError("Give the arms' rates, as in --means 0.9,0.8, or a --scenario.")
    if len(given.get("means", ())) > limits.ARMS:
        raise click.UsageError(f"--means can have at most {limits.ARMS:,} rates.")
    for name, value in given.items():
        sizes = map(abs, value if isinstance(value, tuple) else [value])
        if not all(size == 0 or 1e-15 <= size <= 1e15 for size in sizes):  # NaN fails too
            flag = "--" + name.replace("_", "-")
            raise click.UsageError(f"{flag} takes 0 or numbers from 1e-15 to 1e15.")
    try:
        return Conditions(**given) if base is None else replace(base, **given)
    except ValueError as error:
        raise click.UsageError(f"The conditions are not valid: {error}.") from None


def read_policy(
    spec: str | None, conditions: "Conditions", url: str | None
) -> "tuple[str, Policy]":
    """The policy and its label. No spec means the service's default."""
    from upperhand.policies import DEFAULT_POLICY
    from upperhand_sim.scenarios import YARDSTICKS
    from upperhand_sim.specs import parse_policy

    if spec is None:
        return str(DEFAULT_POLICY.__struct_config__.tag), DEFAULT_POLICY
    if url is not None and spec in YARDSTICKS:
        raise click.UsageError(f"{spec} exists only in the simulator, so it cannot go with --url.")
    try:
        return printable(spec), parse_policy(spec, conditions.names)
    except ValueError as error:
        raise click.UsageError(f"--policy {spec}: {error}") from None
