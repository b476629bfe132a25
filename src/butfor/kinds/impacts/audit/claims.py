"""What a motivated party could have reported, by choosing among defensible analyses."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.kinds.impacts.audit.attribution import Attribution
from butfor.kinds.impacts.audit.multiplicity import row_ranges
from butfor.kinds.impacts.headline import over_learners
from butfor.kinds.impacts.specifications import Specifications
from butfor.kinds.impacts.training import Candidates

# A candidate predicts about as well as the best if its held-out log loss is within this factor.
ABOUT_AS_GOOD = 1.05

# The estimators that every candidate has in every scenario.
CURVE_ESTIMATORS = ["targeted", "paper", "model", "ppi"]


@dataclass(frozen=True)
class Claims:
    claims: Annotated[pd.DataFrame, "world smallest largest good_candidates candidates"]
    """Per world, the smallest and largest ratio of any good candidate or tuned learner, by any
    estimator, with the surrounding days or without. A tuned learner has no `candidate`."""
    row_claims: Annotated[pd.DataFrame, "id event world smallest largest good_candidates"]
    """Per world and row, the smallest and largest of the row's own ratios by good candidates."""
    specifications: Annotated[
        pd.DataFrame, "learner candidate scenario estimator world humidity warming risk_ratio"
    ]
    """The ratio by learner, good candidate, estimator, humidity assumption and warming."""
    spread: Annotated[pd.DataFrame, "world source log_deviation"]
    """The standard deviation of log RR that each of those choices causes, and sampling does."""
    physical_range: Annotated[pd.DataFrame, "world scenarios smallest largest lower upper"]
    """Per world, the range of the headline and of its interval over the physical assumptions."""


def find_possible_claims(
    specifications: Specifications,
    tried: Candidates,
    attribution: Attribution,
) -> Claims:
    comparison, good = specifications.comparison, good_candidates(tried.candidates)
    assumptions = specifications.scenarios[["world", "humidity", "warming"]]
    ratios = tried.candidate_ratios.merge(good).join(assumptions, on="scenario")
    curve = ratios[ratios["estimator"].isin(CURVE_ESTIMATORS)].reset_index(drop=True)
    each = [own.whole for own in specifications.every]
    without = [own.assign(estimator="targeted, without the surrounding days") for own in each[1:]]
    on_offer = pd.concat([ratios, attribution.estimates.query("not outside"), *without])
    on_offer = on_offer[on_offer["scenario"].isin(comparison.worlds)].reset_index(drop=True)
    risks = comparison.population().risks(tried.candidate_predictions)
    by_row = _row_claims(risks, good, comparison.worlds, specifications.cases)
    spanned = pd.concat(each[: len(specifications.spanned)])
    limits = over_learners(spanned).assign(risk_ratio=attribution.headline["risk_ratio"])
    return Claims(
        claims=_extremes(on_offer).assign(
            good_candidates=len(good), candidates=len(tried.candidates)
        ),
        row_claims=by_row.assign(good_candidates=len(good)),
        specifications=curve,
        spread=_spread(curve, each[0]),
        physical_range=_physical_range(limits.join(assumptions, on="scenario")),
    )


def good_candidates(candidates: pd.DataFrame) -> pd.DataFrame:
    good = candidates["log_loss"] <= ABOUT_AS_GOOD * candidates["log_loss"].min()
    return candidates.loc[good, ["learner", "candidate"]]


def spread_by_source(specifications: pd.DataFrame) -> dict[str, float]:
    """Main effects on log RR: the SD, over specifications, of the mean that a choice leads to.

    Candidates are nested in learners. `interactions` is the SD of what is left, so that the
    squares add up to the variance of log RR. Ratios of zero or infinity have no place here.
    """
    ratio = specifications["risk_ratio"]
    finite = specifications[ratio.between(0, np.inf, inclusive="neither")]
    log_ratio = np.log(finite["risk_ratio"])

    def effect(*sources: str) -> pd.Series:
        groups = [finite[source] for source in sources]
        return log_ratio.groupby(groups).transform("mean") - log_ratio.mean()

    effects = {
        "learner": effect("learner"),
        "candidate": effect("learner", "candidate") - effect("learner"),
        "estimator": effect("estimator"),
        "humidity": effect("humidity"),
        "warming": effect("warming"),
    }
    effects["interactions"] = log_ratio - log_ratio.mean() - sum(effects.values())
    return {source: values.std(ddof=0) for source, values in effects.items()}


def _extremes(ratios: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for world, of_world in ratios.groupby("scenario", sort=False):
        row = {"world": world}
        for end, at in [("smallest", "idxmin"), ("largest", "idxmax")]:
            model = of_world.loc[of_world["risk_ratio"].agg(at)]
            row[end] = model["risk_ratio"]
            row |= {f"{end}_{key}": model[key] for key in ("learner", "candidate", "estimator")}
        rows.append(row)
    return pd.DataFrame(rows).astype(
        {f"{end}_candidate": "Int64" for end in ("smallest", "largest")}
    )


def _row_claims(
    predictions: pd.DataFrame, good: pd.DataFrame, is_warmer: dict[str, bool], cases: pd.DataFrame
) -> pd.DataFrame:
    models = predictions.groupby(["learner", "candidate"], sort=False)
    chosen = pd.concat(models.get_group(tuple(key)) for key in good.to_numpy())
    ranges = pd.concat(
        {world: row_ranges(chosen, world, is_warmer=each) for world, each in is_warmer.items()},
        names=["world"],
    )
    if len(good) < 2:  # one model's number for one event is arbitrary, so there is none to give
        ranges = ranges.assign(smallest=np.nan, largest=np.nan)
    rows = ranges.reset_index().join(cases[["id"]].assign(event=cases["event"] > 0), on="row")
    return rows[["id", "event", "world", "smallest", "largest"]]


def _spread(specifications: pd.DataFrame, targeted: pd.DataFrame) -> pd.DataFrame:
    """Sampling stands beside the choices as the mean standard error of the targeted log RR."""
    sampling = targeted.groupby("scenario")["log_standard_error"].mean()
    rows = [
        (world, source, deviation)
        for world, of_world in specifications.groupby("world", sort=False)
        for source, deviation in (
            spread_by_source(of_world) | {"sampling": sampling[world]}
        ).items()
    ]
    return pd.DataFrame(rows, columns=["world", "source", "log_deviation"])


def _physical_range(headline: pd.DataFrame) -> pd.DataFrame:
    return headline.groupby("world", sort=False, as_index=False).agg(
        scenarios=("scenario", "size"),
        smallest=("risk_ratio", "min"),
        largest=("risk_ratio", "max"),
        lower=("risk_ratio_lower", "min"),
        upper=("risk_ratio_upper", "max"),
    )
