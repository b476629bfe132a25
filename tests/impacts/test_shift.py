from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from butfor.climate.twins import Twins
from butfor.kinds.impacts import shift
from butfor.kinds.impacts.audit import overlap
from butfor.kinds.impacts.audit.estimators import PaperEstimators
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.propensity import score_propensity
from butfor.learning.sample import Sample
from butfor.sources.study_files import read_study_table
from butfor.workspace.config import load_study
from samples import made

ROOT = Path(__file__).parents[2]


def test_distance_and_overlap_by_hand():
    scores = pd.DataFrame(
        {"observed": [0.9, 0.9, 0.9, 0.2], "counterfactual": [0.2, 0.2, 0.2, 0.9]}
    )
    assert shift.separation(scores) == {"proxy_a_distance": 1, "overlap": 0.5}


def test_rounded_readings_do_not_fool_either_model_on_alberta():
    settings = load_study(ROOT, "alberta", {"effort": "quick", "workers": 1}).settings
    worlds = {"tiny": settings.study.worlds["preindustrial"].model_copy(update={"warming": 0.1})}
    study = settings.study.model_copy(update={"worlds": worlds})
    settings = settings.model_copy(update={"study": study})
    found, built, folds = made(
        "impacts", read_study_table(study, ROOT), settings, "observations", "worlds", "folds"
    )
    assert shift.proxy_a_distance(score_propensity(built, folds, settings)) < 0.2
    assert (
        shift.proxy_a_distance(overlap.score_lightgbm_propensity(found, {}, {}, folds, settings))
        < 0.2
    )


def shifted(by):
    x = np.random.default_rng(0).normal(size=(1000, 2))
    observed = pd.DataFrame(
        {"t": np.arange(1000.0), "vpd": np.arange(1000) + x[:, 0], "wind": x[:, 1]}
    )
    worlds = {"observed": observed, "w": observed.assign(t=observed["t"] + by)}
    return Sample(
        Twins.of(worlds), np.zeros(1000, bool), pd.Categorical([0] * 1000), np.arange(1000)
    )


def test_share_outside_the_observed_range():
    assert shift.is_outside(shifted(100), "w", 0).mean() == 0.1
    assert shift.is_outside(shifted(-100), "w", 0.05).mean() == 0.1  # 5% more were there already
    assert not shift.is_outside(shifted(0), "w", 0.05).any()


def test_a_worlds_arrow_points_along_the_loading_of_what_it_shifts():
    _, arrows = overlap.principal_components(shifted(100).predictors)
    arrows = arrows.set_index("name")[overlap.COMPONENTS]
    expected = arrows.loc["t"] * 100 / np.arange(1000).std()
    assert list(arrows.loc["w"]) == pytest.approx(list(expected))


def test_weights_are_the_odds_of_the_counterfactual_world():
    index = pd.MultiIndex.from_product([["w"], range(2)], names=["world", "row"])
    scores = pd.DataFrame({"observed": [0.2, 0.5]}, index)
    assert list(
        PaperEstimators.of(Comparison(shifted(0), {"w": True}, 0.95, 0), scores).weights["w"]
    ) == pytest.approx([4, 1])
