"""`upperhand apply`."""

from pathlib import Path

import click

from upperhand.cli.options import connect, one_line_errors, printable, service_options


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@service_options
def apply(file: Path, dry_run: bool, url: str, admin_key: str | None, data_dir: str) -> None:
    """Create or update the experiments in a YAML or JSON file.

    All are checked before any is changed. Experiments that the file leaves out are not touched.
    """
    from upperhand.cli.experiment_file import BadFile, read_experiments
    from upperhand.client import UpperhandError

    with one_line_errors():
        try:
            experiments = read_experiments(file)
        except BadFile as error:
            raise click.ClickException(printable(f"{file}: {error}")) from None
        with connect(url, admin_key, data_dir) as client:
            changing = []
            for name, config in experiments.items():
                try:
                    changes = client.put_experiment(name, config, dry_run=True)["changes"]
                except UpperhandError as error:
                    raise click.ClickException(printable(f"{name}: {error}")) from None
                click.echo(f"{name}:" if changes else f"{name}: no change")
                for change in changes:
                    click.echo(f"  {printable(change)}")
                if changes:
                    changing.append(name)
            for name in [] if dry_run else changing:
                client.put_experiment(name, experiments[name])
    verb = "Would change" if dry_run else "Changed"
    click.echo(f"{verb} {len(changing)} of {len(experiments)} experiments.")
