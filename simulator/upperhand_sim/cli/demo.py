"""`upperhand demo`."""

import math
import signal
import threading
from contextlib import suppress

import click

from upperhand.cli.options import one_line_errors

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), show_default="any free port")
@click.option("--browser/--no-browser", default=True, help="Open the dashboard.")
@click.option("--seconds", type=click.IntRange(1), help="Stop after this much traffic.")
@click.option(
    "--rate",
    type=click.IntRange(1, 2000),
    default=300,
    help="Visitors a second to each experiment, after a slow start.",
)
def demo(port: int | None, browser: bool, seconds: int | None, rate: int) -> None:
    """Watch a throwaway service learn from simulated traffic.

    It listens on loopback only, ignores UPPERHAND_ variables, and deletes its data when it stops.
    """
    import webbrowser

    from upperhand_sim.throwaway import throwaway_service
    from upperhand_sim.visitors import FEATURED, Visitors

    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt_once)
    with suppress(KeyboardInterrupt), one_line_errors(), throwaway_service(port) as service:
        visitors = Visitors(service.client)
        visitors.create_experiments()
        # A browser does not send the part after #, so the key reaches no log.
        link = f"{service.url}/#experiment={FEATURED}&key={service.admin_key}"
        click.echo(f"The dashboard is at {link}\nSimulated visitors are arriving. Ctrl-C stops.")
        if browser:
            # Opening a terminal's browser returns only when that browser quits.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        visitors.run(rate, seconds or math.inf)
        _ignore_signals()
    click.echo("The demo has stopped, and its data is deleted.")


def _interrupt_once(*_: object) -> None:
    _ignore_signals()
    raise KeyboardInterrupt


def _ignore_signals() -> None:
    """So that nothing cuts the clean-up short."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
