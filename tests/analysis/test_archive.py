import numpy as np
import pytest

from tests.analysis.histories import even, folded, part, sampled, verdict
from upperhand.analysis.archive import ANCHORS, Archive
from upperhand.analysis.periods import each_count
from upperhand.analysis.verdict import proven_winner

RATES = [0.03, 0.03, 0.05]


def test_evidence_is_the_same_however_the_folds_are_cut_and_whichever_arm_is_the_control():
    counts = sampled(np.random.default_rng(0).integers(0, 900, (50, 3)), RATES)
    piecemeal = Archive.empty(3)
    for start in range(0, 50, 7):
        archive = folded(part(counts, slice(start, start + 7)), piecemeal, control=start % 3)
        piecemeal = Archive.loads(archive.dumps())
    assert piecemeal.pairs == pytest.approx(folded(counts).pairs)


def test_folding_leaves_the_earlier_archive_as_it_was():
    first = folded(even(30, [0.03] * 20))
    before = first.dumps()
    folded(even(30, [0.03] * 20, seed=1), first)
    assert first.dumps() == before


def test_a_stored_archive_gives_the_same_verdict():
    counts = even(40, RATES, pays=[3, 3, 4])
    archive = folded(counts, low=-1, high=5)
    assert verdict(counts, Archive.loads(archive.dumps())) == verdict(counts, archive)


@pytest.mark.parametrize("damage", [lambda b: b[:5], lambda b: b[:-8], lambda b: b"\x09" + b[1:]])
def test_a_damaged_or_newer_archive_is_refused(damage):
    with pytest.raises(ValueError, match="archive"):
        Archive.loads(damage(folded(even(3, RATES)).dumps()))


@pytest.mark.parametrize("arms", [3, 40])
def test_runs_side_by_side_fold_as_they_do_alone(arms):
    runs = [even(30, np.linspace(0.02, 0.06, arms), seed=seed) for seed in range(3)]
    together = folded(each_count(lambda *a: np.stack(a), *runs))
    for number, counts in enumerate(runs):
        alone = folded(counts)
        assert together.pairs[:, number] == pytest.approx(alone.pairs)
        assert together.old.sums[number] == pytest.approx(alone.old.sums)


@pytest.mark.parametrize("arms", [4, ANCHORS + 5])
def test_an_added_arm_has_to_be_beaten_too_and_can_win(arms):
    archive = folded(even(40, RATES))
    assert proven_winner(archive, np.ones(3, dtype=bool)) == 2
    assert proven_winner(archive, np.ones(arms, dtype=bool)) == -1
    archive = folded(even(40, RATES + [0.03] * (arms - 4) + [0.09]), archive)
    assert proven_winner(archive, np.ones(arms, dtype=bool)) == arms - 1


def test_a_thousand_arms_fit_in_two_megabytes_and_any_of_them_can_win():
    rates = np.full(1000, 0.03)
    rates[777] = 0.07
    counts = even(40, rates)
    archive = folded(counts, control=500)
    assert len(archive.dumps()) < 2_000_000
    result = verdict(counts, archive, control=500)
    assert result.winner == "arm777"
    assert result.lifts[777].low < 4 / 3 < result.lifts[777].high
