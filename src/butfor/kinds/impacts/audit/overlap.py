"""The paper's views of how far each world lies from the observed one (section 4.2.5)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from butfor.climate.linked import Links, with_links
from butfor.climate.twins import OBSERVED, Twins
from butfor.climate.worlds import Worlds, unrounded_worlds
from butfor.frames import Frames
from butfor.kinds.impacts.propensity import propensity_scores
from butfor.kinds.impacts.shift import score_histogram, separation
from butfor.learning.blocks import Folds
from butfor.learning.registry import learner_named
from butfor.learning.sample import Sample
from butfor.seeds import rng_for
from butfor.study.observations import Observations
from butfor.study.settings import Settings

COMPONENTS = ["first", "second"]


@dataclass(frozen=True)
class Overlap:
    lightgbm_shift: Annotated[pd.DataFrame, "world lightgbm_proxy_a_distance lightgbm_overlap"]
    """By world, the proxy-A distance and the overlap. They are NaN for a supplied world."""
    score_histograms: Annotated[pd.DataFrame, "model world lower upper observed counterfactual"]
    component_scores: Annotated[pd.DataFrame, "first second"]
    component_arrows: Annotated[pd.DataFrame, "kind name first second"]


def score_lightgbm_propensity(
    found: Observations,
    tables: Frames,
    links: Links,
    folds: Folds,
    settings: Settings,
) -> pd.DataFrame:
    """The paper's LightGBM, on the study's own readings spread over their rounding intervals.

    On readings as recorded it would separate the worlds by their decimals, at any warming. It is
    only displayed, so it is not tuned.
    """
    rng = rng_for(settings.seed, "rounding")
    tables = with_links(tables, links, settings.study, settings.seed)
    unrounded = unrounded_worlds(found.cases, found.columns, settings.study, tables, rng)
    shape = learner_named("lightgbm").default(settings.trees)
    return propensity_scores(Sample.of(unrounded, folds.cases), "lightgbm", shape, settings)


def describe_overlap(worlds: Worlds, splines: pd.DataFrame, lightgbm: pd.DataFrame) -> Overlap:
    names = splines.index.unique("world")
    shift = pd.DataFrame(
        [separation(scores) | {"world": world} for world, scores in lightgbm.groupby("world")],
        columns=["world", "proxy_a_distance", "overlap"],
    )
    histograms = {
        (model, world): score_histogram(scores)
        for model, table in [("splines", splines), ("lightgbm", lightgbm)]
        for world, scores in table.groupby("world", sort=False)
    }
    return Overlap(
        shift.set_index("world").reindex(names).astype(float).add_prefix("lightgbm_").reset_index(),
        pd.concat(histograms, names=["model", "world"]).reset_index(["model", "world"]),
        *principal_components(worlds.twins.in_scenarios(names)),
    )


def principal_components(predictors: Twins) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The observed rows on their first two principal components, and arrows in that plane.

    The arrows are each predictor's loading, each world's mean shift, and, as `variance`, the
    share that each component explains. With under two numeric predictors both tables are empty.
    """
    numbers = predictors[OBSERVED].select_dtypes("number").dropna(axis=1, how="all")
    if numbers.shape[1] < 2:
        return pd.DataFrame(columns=COMPONENTS), pd.DataFrame(columns=["kind", "name", *COMPONENTS])
    scaler = StandardScaler().fit(numbers)
    standard = {
        scenario: np.nan_to_num(scaler.transform(table[numbers.columns]))
        for scenario, table in predictors.items()
    }
    observed = standard.pop(OBSERVED)
    pca = PCA(2, svd_solver="covariance_eigh").fit(observed)
    arrows = [("variance", "explained", *pca.explained_variance_ratio_)]
    arrows += [("predictor", name, *pca.components_[:, j]) for j, name in enumerate(numbers)]
    arrows += [
        ("world", w, *pca.components_ @ (x - observed).mean(axis=0)) for w, x in standard.items()
    ]
    return (
        pd.DataFrame(pca.transform(observed), columns=COMPONENTS),
        pd.DataFrame(arrows, columns=["kind", "name", *COMPONENTS]),
    )
