"""How far equally good learners disagree (Chou et al. 2025, section 2.1)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from butfor.arrays import Flags
from butfor.climate.twins import OBSERVED
from butfor.kinds.impacts.estimate import warmer_and_cooler


def row_effects(predictions: pd.DataFrame, is_warmer: Mapping[str, bool]) -> pd.DataFrame:
    """Each row's own RR, FAR and ATE. The world joins the index of `predictions`, in front."""
    effects = {}
    for world, warmer_world in is_warmer.items():
        warmer, cooler = warmer_and_cooler(
            predictions[OBSERVED], predictions[world], is_warmer=warmer_world
        )
        effects[world] = pd.DataFrame(
            {"risk_ratio": warmer / cooler, "far": 1 - cooler / warmer, "ate": warmer - cooler}
        )
    return pd.concat(effects, names=["world"]).astype(float)


def ratio_range(ratios: pd.Series, by: list[str]) -> pd.DataFrame:
    """The smallest and largest ratio, their quotient, and whether they lie either side of 1."""
    return _compared(ratios.groupby(by, sort=False).agg(smallest="min", largest="max"))


def row_ranges(predictions: pd.DataFrame, world: str, *, is_warmer: bool) -> pd.DataFrame:
    """The same by row, over models that each have every row, one model after another."""
    warmer, cooler = warmer_and_cooler(
        predictions[OBSERVED], predictions[world], is_warmer=is_warmer
    )
    rows = predictions.index.unique("row")
    ratios = (warmer.to_numpy() / cooler.to_numpy()).reshape(-1, len(rows))
    ends = {"smallest": np.fmin.reduce(ratios), "largest": np.fmax.reduce(ratios)}
    return _compared(pd.DataFrame(ends, rows, dtype=float))


def _compared(ends: pd.DataFrame) -> pd.DataFrame:
    return ends.assign(
        range_factor=ends["largest"] / ends["smallest"],
        signs_conflict=(ends["smallest"] < 1) & (ends["largest"] > 1),
    )


def disagreement(
    predictions: pd.DataFrame, is_warmer: Mapping[str, bool], events: Flags
) -> pd.DataFrame:
    """Per world, among events and among all rows: conflicting signs, and the range factor."""
    rows = []
    for world, warmer in is_warmer.items():
        ranges = row_ranges(predictions, world, is_warmer=warmer)
        for among, chosen in [("events", ranges[events]), ("all rows", ranges)]:
            lower, median, upper = chosen["range_factor"].quantile([0.05, 0.5, 0.95])
            rows.append(
                {
                    "world": world,
                    "among": among,
                    "rows": len(chosen),
                    "sign_disagreement": chosen["signs_conflict"].mean(),
                    "range_factor": median,
                    "range_factor_lower": lower,
                    "range_factor_upper": upper,
                }
            )
    return pd.DataFrame(rows)
