"""The `upperhand` command."""

from importlib.metadata import entry_points

import click

from upperhand.cli import apply, backup, reports, serve


class _WithPlugins(click.Group):
    """The simulator's commands are entry points, each loaded only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *(entry.name for entry in entry_points(group="upperhand.commands"))]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        plugins = entry_points(group="upperhand.commands", name=cmd_name)
        return self.commands.get(cmd_name) or next((entry.load() for entry in plugins), None)


@click.group(
    "upperhand",
    cls=_WithPlugins,
    commands=[
        serve.serve,
        apply.apply,
        reports.list_,
        reports.report,
        backup.backup,
        backup.restore,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="upperhand")
def main() -> None:
    """A self-hosted bandit service for live A/B decisions."""
