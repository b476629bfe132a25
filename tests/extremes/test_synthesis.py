"""The synthesis and the grades, by hand."""

import numpy as np
import pandas as pd
import pytest

from butfor.answers.interval import Interval
from butfor.kinds.extremes import synthesis
from butfor.kinds.extremes.answers import INTERVAL
from butfor.kinds.extremes.climate_models import grade
from butfor.kinds.extremes.synthesis import finite, synthesise
from butfor.report.numbers import times
from weather_records import concluded, model_runs, yearly_heat

INF = np.inf


def rows(*values):
    return pd.DataFrame(values, columns=INTERVAL).assign(name=list("abcdef"[: len(values)]))


def groups(observed, models, scale="absolute"):
    return (
        synthesise(observed, models, scale)
        .set_index("group")[INTERVAL]
        .T.drop(columns=["dataset", "model"], errors="ignore")
        .to_dict("list")
    )


def test_by_hand():
    found = groups(rows([4, 2, 6]), rows([1, 0, 2], [1, 0, 2]))
    assert found["models"] == [1, 0, 2]  # two models are no surer than one
    assert found["weighted"] == pytest.approx([1.6, 1.6 - 1.6**0.5, 1.6 + 1.6**0.5])
    assert found["unweighted"] == pytest.approx([2.5, 2.5 - 2.5**0.5, 2.5 + 2.5**0.5])


def test_disagreement_widens_each_group():
    apart = rows([0, -1.96, 1.96], [4, 2.04, 5.96])  # a variance of 8, of which 1 is their own
    found = groups(apart, apart)
    assert found["observations"][2] == pytest.approx(2 + 1.96 * 3)
    assert found["models"][2] == pytest.approx(2 + 1.96 * 8**0.5)


def test_ratios_and_percentages_are_combined_as_logs():
    ratios = groups(rows([8, 4, 16]), rows([2, 1, 4]), "ratio")["weighted"]
    assert ratios == pytest.approx([4, 2, 8])
    assert groups(rows([700, 300, 1500]), rows([100, 0, 300]), "percent")[
        "weighted"
    ] == pytest.approx([300, 100, 700])


def test_infinities_are_replaced_on_either_side():
    given = np.array([[2, 1, INF], [3, 2, 6], [INF, 4, INF]])
    expected = np.array([[2, 1, 5], [3, 2, 6], [6, 4, 12]])
    assert (finite(given, given) == expected).all()
    assert (finite(-given[:, [0, 2, 1]], -given) == -expected[:, [0, 2, 1]]).all()


def test_a_lone_infinite_ratio_does_not_silence_the_models_and_stand_ins_are_marked():
    found = synthesise(rows([INF, 4, INF]), rows([7, 2, 40], [5, 1, 20]), "ratio")
    assert found.loc[found["stand_in"], "group"].tolist() == [
        "dataset",
        "observations",
        "weighted",
        "unweighted",
    ]
    assert 5 < found.set_index("group").loc["weighted", "estimate"] < 40


def test_a_ratio_that_nothing_bounds_is_not_invented():
    assert list(groups(rows([INF, 5, INF]), rows([2, 1, 4], [2, 0, INF]), "ratio")) == ["models"]


def test_the_reported_ratio_does_not_depend_on_stand_ins(monkeypatch):
    def ratios():
        run = concluded(yearly_heat(), model_runs(), method="wwa", models={"table": "m.csv"})
        theirs = run.synthesis.query("group == 'weighted' and quantity == 'risk_ratio'").iloc[0]
        assert theirs["stand_in"]
        return run.answers.interval("risk_ratio", "preindustrial"), theirs["lower"]

    ours, theirs = ratios()
    monkeypatch.setattr(
        synthesis, "finite", lambda own, others: finite(own, others) * (1 + np.isinf(own))
    )
    assert ratios()[0] == ours
    assert ratios()[1] != theirs
    assert 1 < ours.lower < INF


@pytest.mark.parametrize(
    ("model", "expected"),
    [([2.5, 2, 4], "good"), ([4, 2.9, 5], "reasonable"), ([4, 3.1, 5], "bad")],
)
def test_a_grade_is_against_the_envelope(model, expected):
    assert grade(rows(model).iloc[0], rows([1, 0, 2], [2, 1, 3])) == expected


@pytest.mark.parametrize(
    ("ratio", "text"),
    [
        ((INF, 3.999, INF), "at least 3.99 times"),
        ((0, 0, 0.301), "at most 0.31 times"),
        ((2.14, 0.42, 1300), "2.14 times (0.42 to 1,300)"),
        ((np.nan, 0, INF), "not determined"),
    ],
)
def test_an_unbounded_ratio_is_told_by_its_limit(ratio, text):
    assert times(Interval(*ratio)) == text
