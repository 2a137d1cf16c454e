"""`./run benchmark`: prints the tables of docs/performance.md."""

import click

from benchmarks import latency, memory, paths, tools
from benchmarks.bench import bench

SECTIONS = ("paths", "durable", "latency", "administration", "tools", "memory")


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--only", help="A regular expression: measure only the paths that it matches.")
@click.option("--seconds", default=2, help="The length of one run of wrk.")
@click.option("--rounds", default=3, help="Runs of each; the median is shown.")
def main(sections, only, seconds, rounds):
    """Measure the named sections, or all. Run nothing else on the machine meanwhile."""
    sections = sections or SECTIONS
    with bench("everysec", seconds, rounds) as quick:
        if "paths" in sections:
            paths.measure(quick, "With `appendfsync everysec`", only or "")
        if "latency" in sections:
            latency.at_fixed_rates(quick)
        if "administration" in sections:
            latency.beside_administration(quick)
        if "tools" in sections:
            tools.client(quick)
            tools.commands(quick)
            tools.simulator(rounds)
    if "durable" in sections:
        with bench("always", seconds, rounds) as durable:
            paths.measure(durable, "With `appendfsync always`", only or paths.DURABLE)
    if "memory" in sections:
        memory.measure()


main()
