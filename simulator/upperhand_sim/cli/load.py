"""`upperhand load`."""

from functools import partial

import click

from upperhand.cli.options import connect, service_options
from upperhand_sim.cli import common


@click.command(cls=common.Command)
@service_options
@click.option("--clients", type=click.IntRange(1, 512), default=32, help="Concurrent clients.")
@click.option("--batch", type=click.IntRange(1, 1000), default=1, help="Decisions in a request.")
@click.option("--horizon", type=common.HORIZON, default=2000, help="Decisions in each run.")
@click.option("--runs", type=common.RUNS, default=5, help="Experiments, one after another.")
@click.option(
    "--means", type=common.numbers, default="0.9,0.5", metavar="P,P,...", help="The arms' rates."
)
@click.option("--policy", metavar=common.POLICY, show_default="the service's default")
@common.seed_option
@common.json_option
def load(
    url: str,
    admin_key: str | None,
    data_dir: str,
    means: tuple[float, ...],
    policy: str | None,
    as_json: bool,
    **sizes: int,
) -> None:
    """Load-test a service, and check that every count adds up.

    Exits 0 if the counts match, 1 if they do not, 2 on bad usage, and 4 if a request failed.
    """
    from msgspec.structs import asdict, replace

    from upperhand_sim.load import Plan, run
    from upperhand_sim.reports import terminal
    from upperhand_sim.summary import summarise

    plan = Plan(**sizes)
    conditions = common.read_conditions(None, {"means": means})
    label, chosen = common.read_policy(policy, conditions, url)
    new_client = partial(connect, url, admin_key, data_dir)
    with terminal.progress_bar(label, plan.horizon * plan.runs) as progress:
        measured, outcome = run(new_client, chosen, conditions, plan, progress)
    summary = summarise(label, chosen, conditions, plan.seed, outcome)
    if plan.clients * plan.batch > 1:  # the theorems have each reward arrive before the next choice
        summary = replace(summary, bound_proven=False)
    if as_json:
        terminal.print_json(asdict(measured) | asdict(summary))
    else:
        terminal.print_load(measured)
        terminal.print_summaries([summary])
    click.get_current_context().exit(0 if measured.counts_match else 1)
