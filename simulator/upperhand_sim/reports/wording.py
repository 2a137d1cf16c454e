"""The words and figures that the table and the page share."""

import math

from upperhand_sim.summary import Summary

COLUMNS = ("policy", "regret", "95th pct", "bound", "last doubling", "verdict")
KEY = (
    "Regret is the mean over runs ± its standard error. "
    "Last doubling is the regret added since T/2, against what the bound adds."
)


def number(value: float) -> str:
    if value >= 1e9:
        return f"{value:.2e}"
    return f"{value:,.0f}" if value >= 1000 else f"{value:.1f}"


def heading(summary: Summary) -> str:
    """The conditions, which all the policies of one report share."""
    settings = (
        f"{name.replace('_', ' ')} "
        + ", ".join(f"{part:.10g}" for part in (value if isinstance(value, tuple) else [value]))
        for name, value in summary.conditions.items()
    )
    runs = "1 run" if summary.runs == 1 else f"{summary.runs:,} runs"
    return f"{runs} of {summary.horizon:,} decisions; {'; '.join(settings)}"


def row(summary: Summary) -> tuple[str, ...]:
    error = "" if math.isnan(summary.regret_stderr) else f" ± {number(summary.regret_stderr)}"
    return (
        summary.policy,
        number(summary.regret_mean) + error,
        number(summary.regret_p95),
        number(summary.bound),
        f"{number(summary.added_mean)} of {number(summary.bound_added)}",
        summary.verdict,
    )


def notes(summaries: list[Summary]) -> list[str]:
    """The reasons for the verdicts, each said once with the policies that it is about."""
    about: dict[str, list[str]] = {}
    for summary in summaries:
        about.setdefault(summary.explanation, []).append(summary.policy)
    for summary in summaries:
        source = (
            f"Held to {summary.bound_name}, which is a theorem here."
            if summary.bound_proven
            else f"No theorem applies here. Held to {summary.bound_name}."
        )
        about.setdefault(source, []).append(summary.policy)
    return [
        note if len(policies) == len(summaries) else f"{', '.join(policies)}: {note}"
        for note, policies in about.items()
    ]
