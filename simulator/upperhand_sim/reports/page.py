"""The HTML report: one file, with its script, style and data inside."""

from importlib.resources import files

import msgspec
from jinja2 import Template

from upperhand_sim.reports import wording
from upperhand_sim.summary import Summary


def render(summaries: list[Summary]) -> str:
    here, vendor = files(__package__), files("upperhand") / "web" / "static" / "vendor"
    template: Template = Template((here / "page.html").read_text("utf-8"), autoescape=True)
    return template.render(
        heading=wording.heading(summaries[0]),
        seed=summaries[0].seed,
        columns=wording.COLUMNS,
        rows=[wording.row(summary) for summary in summaries],
        notes=wording.notes(summaries),
        key=wording.KEY,
        data=msgspec.json.decode(msgspec.json.encode(summaries)),  # turns NaN into null
        plot_style=(vendor / "uPlot.min.css").read_text("utf-8"),
        plot_script=(vendor / "uPlot.iife.min.js").read_text("utf-8"),
        script=(here / "page.js").read_text("utf-8"),
    )
