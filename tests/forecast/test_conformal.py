import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from butfor.learning.conformal import (
    achieved_coverage,
    p_values,
    prediction_sets,
    rows_needed,
    set_names,
)


def test_p_values_by_hand():
    calibration = np.array([0.9, 0.6, 0.3, 0.1, 0.5])
    events = np.array([True, True, True, False, False])
    found = p_values(np.array([0.4, 0.95]), calibration=calibration, events=events)
    assert found == pytest.approx(np.array([[2 / 3, 2 / 4], [1 / 3, 4 / 4]]))


def test_a_level_needs_enough_rows():
    assert [rows_needed(level) for level in (0.75, 0.8, 0.9, 0.95, 0.99)] == [3, 4, 9, 19, 99]


@pytest.mark.parametrize(("events", "names"), [(8, ["both", "both"]), (9, ["no event", "event"])])
def test_too_few_calibration_events_give_both_classes(events, names):
    outcomes = np.arange(100) < events
    calibration = np.where(outcomes, 0.8, 0.1)
    sets = prediction_sets(
        np.array([0.01, 0.99]), calibration=calibration, events=outcomes, coverage=0.9
    )
    assert set_names(sets) == names


@pytest.mark.parametrize(("events", "coverage"), [(9, 0.9), (14, 0.9), (30, 0.75)])
def test_the_finite_sample_guarantee_holds_within_each_class(events, coverage):
    """Without ties, a class of n calibration rows is covered at ceil((n + 1) c) / (n + 1)."""
    rng = np.random.default_rng(0)
    calibrating, new = np.arange(200) < events, np.arange(40) < 20
    covered = []
    for _ in range(2000):
        calibration, scores = (rng.beta(2 + 0.3 * y, 5) for y in (calibrating, new))
        sets = prediction_sets(
            scores, calibration=calibration, events=calibrating, coverage=coverage
        )
        covered.append([sets[new, 1].mean(), sets[~new, 0].mean()])
    rows = np.array([events, 200 - events])
    exact = np.ceil(np.round((rows + 1) * coverage, 9)) / (rows + 1)
    assert np.mean(covered, axis=0) == pytest.approx(exact, abs=0.008)


def test_pooled_sets_cover_overall_and_miss_rare_events():
    rng = np.random.default_rng(0)
    scores = rng.beta(1, 30, 40_000)
    events = rng.random(40_000) < scores

    def achieved(by_class):
        held_out = {"calibration": scores[::2], "events": events[::2]}
        sets = prediction_sets(scores[1::2], **held_out, coverage=0.9, by_class=by_class)
        return achieved_coverage(sets, events[1::2]).set_index("outcome")["achieved"]

    assert achieved(False)["all"] >= 0.9
    assert achieved(False)["event"] < 0.3
    assert achieved(True)["event"] == pytest.approx(0.9, abs=0.04)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 999), st.floats(0.05, 0.99), st.floats(0.05, 0.99), st.booleans())
def test_sets_are_nested_and_never_empty(seed, one, other, by_class):
    rng = np.random.default_rng(seed)
    calibration, scores = rng.random((2, 40)).round(1)
    held_out = {"calibration": calibration, "events": rng.random(40) < calibration}
    narrow, wide = (
        prediction_sets(scores, **held_out, coverage=level, by_class=by_class)
        for level in sorted([one, other])
    )
    assert narrow.any(axis=1).all()
    assert (narrow <= wide).all()


def test_achieved_coverage_by_hand():
    sets = np.array([[True, True], [True, False], [True, False], [False, True]])
    found = achieved_coverage(sets, np.array([True, True, False, False]))
    assert found.to_numpy().tolist() == [
        ["event", 2, 0.5, 1.5],
        ["no event", 2, 0.5, 1.0],
        ["all", 4, 0.5, 1.25],
    ]
