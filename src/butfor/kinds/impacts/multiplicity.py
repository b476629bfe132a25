"""How far equally good learners disagree (Chou et al. 2025, section 2.1)."""

from collections.abc import Mapping

import pandas as pd

from butfor.climate.worlds import OBSERVED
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
    ends = ratios.groupby(by, sort=False).agg(smallest="min", largest="max")
    return ends.assign(
        range_factor=ends["largest"] / ends["smallest"],
        signs_conflict=(ends["smallest"] < 1) & (ends["largest"] > 1),
    )


def disagreement(effects: pd.DataFrame, events: pd.Series) -> pd.DataFrame:
    """Per world, among events and among all rows: conflicting signs, and the range factor."""
    rows = []
    for world, of_world in effects["risk_ratio"].groupby("world", sort=False):
        ranges = ratio_range(of_world, ["row"])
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
