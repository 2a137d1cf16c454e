"""`upperhand backup` and `upperhand restore`. Both talk to Redis, and work while it serves."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from upperhand.cli.options import ADMIN_SECONDS, load_settings, one_line_errors, store_options

if TYPE_CHECKING:
    from upperhand.store.store import Store


@contextmanager
def _store(given: dict[str, Any], *, must_exist: bool) -> Iterator["Store"]:
    from upperhand.runtime.private_redis import running_url
    from upperhand.runtime.storage import storage
    from upperhand.store.connect import open_store

    settings = load_settings(given)
    if must_exist and not settings.redis_url and not (settings.folder / "redis.url").exists():
        raise click.ClickException(
            f"There is no data in {settings.folder}. Pass the service's --data-dir or --redis-url."
        )
    url = settings.redis_url or running_url(settings.folder)
    settings = load_settings({**given, "redis_url": url, "store_timeout": ADMIN_SECONDS})
    with one_line_errors(), storage(settings) as checked:
        yield open_store(checked)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@store_options
def backup(file: Path, **given: Any) -> None:
    """Save every experiment to a file, each as it was at one instant."""
    from upperhand.admin.backup_file import write_backup

    with _store(given, must_exist=True) as store:
        names = write_backup(store, file)
    click.echo(
        f"Saved {len(names)} experiments to {file}. It holds their secrets: keep it private."
    )


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite experiments of the same name.")
@store_options
def restore(file: Path, replace: bool, **given: Any) -> None:
    """Load the experiments in a backup. Others are not touched."""
    from upperhand.admin.backup_file import restore_backup

    with _store(given, must_exist=False) as store:
        names = restore_backup(store, file, replace=replace)
    click.echo(f"Restored {len(names)} experiments from {file}.")
