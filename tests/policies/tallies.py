"""Builds a policy's input from plain lists."""

import msgspec
import numpy as np

from tests.analysis import histories
from upperhand.analysis.statistics import Counts
from upperhand.policies import AnyPolicy


def policy(name, **parameters):
    """A policy, validated as the service validates it."""
    return msgspec.convert({"name": name, **parameters}, AnyPolicy)


def statistics(pulls, sums, **fields):
    """One period's worth of counts for arms named a, b, c, ..., all of them part of the trial."""
    pulls, sums = np.array(pulls, dtype=float), np.array(sums, dtype=float)
    arms = pulls.shape[-1]
    low, high = fields.pop("low", 0.0), fields.pop("high", 1.0)
    squares = np.abs(sums) * max(high, -low)
    period = Counts(*(values[..., None, :] for values in (pulls, sums, squares)))
    defaults = {
        "names": tuple("abcdefghij"[:arms]),
        "trial_pulls": pulls,
        "trial_sums": sums,
        "lots": np.linspace(0.1, 0.9, arms),
        "winner": np.full(pulls.shape[:-1], -1),
    }
    given = {name: np.array(value) for name, value in fields.items()}
    return histories.statistics(period, low=low, high=high, **defaults | given)
