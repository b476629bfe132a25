from math import inf, nan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from butfor.answers.interval import Interval
from butfor.report.frequencies import Frequencies


def counted(risk, *ratio, is_warmer=False):
    return Frequencies.by_ratio(risk, Interval(*ratio), is_warmer=is_warmer, is_share=True)


def test_by_hand():
    counts = counted(482 / 23551, 1.3657, 1.144, 1.776)
    # 20 and 15 in 1,000 would be a ratio of 1.33.
    assert (counts.per, counts.known, counts.said) == (10_000, 205, "150")
    assert (counts.limits, counts.differ) == ("115 to 179", True)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.floats(-8, -0.1), st.floats(-4, 2), st.booleans())
def test_the_counts_keep_the_ratio_and_the_picture_keeps_the_counts(risk, excess, is_raised):
    ratio = (1 + 10**excess) ** (1 if is_raised else -1)
    if 10**risk / ratio > 1:
        assert counted(10**risk, ratio, ratio / 2, ratio * 2) is None
        return
    counts = counted(10**risk, ratio, ratio / 2, ratio * 2)
    shown = counts.known / counts.other.estimate
    assert shown == pytest.approx(ratio, rel=0.0102)
    assert shown - 1 == pytest.approx(ratio - 1, rel=0.06)
    assert counts.other.lower <= counts.other.estimate <= counts.other.upper <= counts.per
    lengths = [counts.length(each) for each in (counts.known, *counts.other)]
    assert max(lengths) == pytest.approx(100, abs=1)
    assert lengths[0] == pytest.approx(shown * lengths[1], abs=0.011 * max(1, shown))


def test_an_interval_that_includes_no_change_marks_no_difference():
    counts = counted(0.02, 1.25, 0.8, 2)
    assert not counts.differ
    assert (counts.known, counts.said, counts.limits) == (20, "16", "10 to 25")


@pytest.mark.parametrize(
    ("ratio", "is_warmer", "said"),
    [
        ((inf, 4, inf), False, (20, "at most 5")),
        ((90, 4, inf), False, (20, "at most 5")),
        ((inf, 4, inf), True, (2, "at least 8")),
        ((0, 0, 0.5), False, (2, "at least 4")),
        ((inf, 0.5, inf), False, None),
        ((1e7, 2, 1e12), False, None),
        ((nan, nan, nan), False, None),
    ],
)
def test_an_unbounded_ratio_is_pictured_by_its_limit_or_not_at_all(ratio, is_warmer, said):
    counts = counted(0.02, *ratio, is_warmer=is_warmer)
    assert (counts and (counts.known, counts.said)) == said
