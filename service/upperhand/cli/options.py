"""Options and error handling that several commands share."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from upperhand.client import Client
    from upperhand.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])

ADMIN_SECONDS = 60.0


def setting(flag: str, **details: Any) -> Callable[[F], F]:
    """An option that is also an environment variable: --data-dir is UPPERHAND_DATA_DIR."""
    variable = "UPPERHAND" + flag[1:].upper().replace("-", "_")
    return click.option(flag, envvar=variable, show_envvar=True, **details)


_data_dir = partial(setting, "--data-dir", default="upperhand-data", metavar="DIR")


def store_options(command: F) -> F:
    command = setting("--key-prefix", default="upperhand", help="Starts every Redis key.")(command)
    command = _data_dir(help="Holds the private Redis and the generated keys.")(command)
    return setting("--redis-url", metavar="URL", help="A Redis, Sentinel or Cluster.")(command)


def key_options(command: F) -> F:
    """--admin-key and --data-dir, for `connect`."""
    command = _data_dir(help="Where to find the admin key if it is not given.")(command)
    return setting("--admin-key", metavar="KEY", help="The service's admin key.")(command)


def service_options(command: F) -> F:
    local = f"http://127.0.0.1:{os.environ.get('UPPERHAND_PORT') or 8000}"
    url = setting("--url", default=local, help="The running service.")
    return url(key_options(command))


def load_settings(given: Mapping[str, object]) -> "Settings":
    from upperhand.settings import Settings

    try:
        return Settings.load(given)
    except ValueError as error:
        raise click.UsageError(f"A setting is not valid: {error}") from None


def connect(url: str, admin_key: str | None, data_dir: str) -> "Client":
    from upperhand.client import Client
    from upperhand.keyring import read_keys

    settings = load_settings({"admin_key": admin_key, "data_dir": data_dir})
    try:
        key = read_keys(settings, "admin")[0]
    except (OSError, ValueError):
        raise click.UsageError(
            f"There is no admin key in {settings.folder}. Pass the service's --data-dir, or set "
            "UPPERHAND_ADMIN_KEY."
        ) from None
    try:
        return Client(url, key, timeout=ADMIN_SECONDS)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Report the failures that a user can mend as one line, without a traceback."""
    try:
        yield
    except Exception as error:
        from upperhand.client import UpperhandError
        from upperhand.contract.problems import Problem
        from upperhand.runtime.errors import CannotStart

        if isinstance(error, CannotStart | Problem | UpperhandError | OSError):
            raise click.ClickException(str(error)) from None
        raise


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
