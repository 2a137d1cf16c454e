"""`upperhand serve`."""

import os
from typing import Any

import click

from upperhand.cli.options import load_settings, one_line_errors, setting, store_options

MOST_DEFAULT_WORKERS = 4


@click.command()
@setting("--host", default="127.0.0.1", help="The address to listen on.")
@setting("--port", default=8000, type=click.IntRange(1, 65535))
@setting("--workers", type=click.IntRange(1), help="By default, one a core, up to 4.")
@store_options
@setting("--store-timeout", default=0.2, help="Seconds to wait for Redis before falling back.")
@setting(
    "--wait-replicas", default=0, help="Replicas that must have a reward before it is acknowledged."
)
@setting("--allowed-origins", help="Web origins that may choose and reward, separated by commas.")
def serve(workers: int | None, **given: Any) -> None:
    """Serve decisions, the dashboard and the metrics.

    Without --redis-url, a private, durable Redis runs in the data folder. Keys come from
    UPPERHAND_ADMIN_KEY, UPPERHAND_API_KEY and UPPERHAND_METRICS_KEY, or else are generated there.
    """
    from upperhand.keyring import ROLES, key_file
    from upperhand.runtime import server

    settings = load_settings(given)

    def announce() -> None:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        click.echo(f"Upperhand is starting on http://{host}:{settings.port}")
        for role in ROLES:
            if path := key_file(settings, role):
                click.echo(f"The {role} key is in {path}")

    with one_line_errors():
        server.serve(settings, workers or min(os.cpu_count() or 1, MOST_DEFAULT_WORKERS), announce)
