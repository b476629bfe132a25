"""How strong an omitted cause, which warming leaves fixed, must be to erase the effect.

After Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, "Long story short". A long fit has the
cause and a short one lacks it. With w the variance of a row's outcome in the short fit, and r the
influence weight of that outcome on log RR:

    S^2 = mean(w r^2)        C_Y^2 = mean((q_long - q_short)^2 / w)
    |bias| <= C_Y C_D S      C_D^2 = S_long^2 / S_short^2 - 1

Both fits are the response model without a learner, which can drop a predictor cheaply.
"""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from butfor.kinds.impacts.changes import Change
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimator import RIDGE, Recalibration
from butfor.kinds.impacts.specifications import Specifications, Totals
from butfor.kinds.impacts.surroundings import CALENDAR, Surroundings
from butfor.learning.encoding import encode, fit_encoder
from butfor.learning.parallel import Compute
from butfor.response.additive import SplineBasis
from butfor.response.model import Term
from butfor.study.settings import Settings

POSITION = "position"


@dataclass(frozen=True)
class Confounding:
    bounds: Annotated[pd.DataFrame, "world scale robustness_value strongest bound share_of_effect"]
    """By world: S, the robustness value, and what a cause like the strongest predictor could do."""
    strengths: Annotated[
        pd.DataFrame, "world predictor outcome_strength shift_strength actual_shift bound"
    ]
    """By world and predictor that it leaves fixed: its `Strength`, and the bound on log RR."""


class Strength(NamedTuple):
    outcome_strength: float
    """C_Y^2."""
    shift_strength: float
    """C_D^2."""
    actual_shift: float
    """How far log RR differs between the long and the short fit."""

    def bound(self, size: float) -> float:
        """For an estimate whose S is `size`. Being first-order, it can miss the actual shift."""
        product = size * np.sqrt(self.outcome_strength * self.shift_strength)
        return max(float(product), self.actual_shift)


def bound_omitted_causes(
    specifications: Specifications, around: Surroundings, found: Totals, settings: Settings
) -> Confounding:
    """The predictors that the study itself holds fixed are the benchmarks.

    The calendar is no guide, as it stands for every slow cause at once. Nor is the rain, which is
    held fixed because it is known to be far the strongest.
    """
    comparison, whole = specifications.comparison, specifications.no_learner
    scales = {world: scale_of(whole, whole, whole.changes[world]) for world in comparison.worlds}
    twins, causes = comparison.sample.predictors, dict[str, list[str]]()
    for name in twins.observed.columns.difference([*CALENDAR, *around["windows"]], sort=False):
        if not all(name in changed for changed in twins.changes.values()):
            is_position = name in settings.study.position_columns
            causes.setdefault(POSITION if is_position else name, []).append(name)
    shared = comparison, causes
    dropped = Compute.here(settings).map(_dropping, shared, list(causes), label="Omitted causes")
    strengths = pd.DataFrame(
        [
            (world, cause, *each, each.bound(scales[world]))
            for cause, by_world in dropped.items()
            for world, each in by_world.items()
        ],
        columns=["world", "predictor", *Strength._fields, "bound"],
    ).astype({"world": "str", "predictor": "str", "bound": float})
    strengths = strengths.sort_values("bound", ascending=False, kind="stable", ignore_index=True)
    return Confounding(bounds_of(found.totals, scales, strengths), strengths)


def scale_of(fitted: Recalibration, short: Recalibration, change: Change) -> float:
    """S for the terms of `fitted`, whose H must be at the probabilities of `short`."""
    population, slope = short.population, short.fit.family.slope
    risks = short.risks(), short.risks(change)
    on_q0, on_q1 = (population.weights * slope(q) / population.mean(q) for q in risks)
    r = fitted.influence_weights(change, -on_q0, on_q1)
    return float(np.sqrt(np.mean(short.fit.variances * r**2)))


def strength(short: Comparison, causes: pd.DataFrame, worlds: list[str]) -> dict[str, Strength]:
    """In each of these worlds, that of some predictors which the comparison lacks."""
    x = encode(causes, fit_encoder(causes), single=True)
    splines = Term(SplineBasis(x).at(x), RIDGE)
    design = short.model.design.plus(causes=Term(x, RIDGE), their_splines=splines)
    long = short.recalibrate(None, model=replace(short.model, design=design))
    without = short.recalibrate(None)
    family, fitted, found = without.fit.family, without.fit.fitted, {}
    on_outcome = float(np.mean((long.fit.fitted - fitted) ** 2 / without.fit.variances))
    hessian = design.information(family.slope(fitted), family)
    its_own = hessian[(slice(short.model.design.x.width),) * 2]
    fits = [
        replace(each, fit=replace(each.fit, hessian=there))
        for each, there in [(long, hessian), (without, its_own)]
    ]
    for world in worlds:
        change = short.model.changes[world]
        of_long, of_short = (scale_of(each, without, change) for each in fits)
        on_shift = max(0, (of_long / of_short) ** 2 - 1) if of_short else 0
        shift = abs(np.log(long.ratio(change) / without.ratio(change)))
        found[world] = Strength(on_outcome, on_shift, shift)
    return found


def robustness_value(log_ratio: float, size: float) -> float:
    """The share of the outcome's and of the shift's remaining variance that erases the effect."""
    if not size:
        return np.nan
    f = abs(log_ratio) / size
    return float((np.sqrt(f**4 + 4 * f**2) - f**2) / 2)


def _dropping(shared: tuple[Comparison, dict[str, list[str]]], cause: str) -> dict[str, Strength]:
    comparison, names = shared[0], shared[1][cause]
    twins = comparison.sample.predictors
    fixed_in = [world for world, changed in twins.changes.items() if not set(names) & set(changed)]
    return strength(comparison.without(names), twins.observed[names], fixed_in)


def bounds_of(
    totals: pd.DataFrame, scales: dict[str, float], strengths: pd.DataFrame
) -> pd.DataFrame:
    """The verdict reads `share_of_interval`, which an inflated estimate does not shrink."""
    headline = totals.set_index("world")
    strongest = strengths.drop_duplicates("world").set_index("world").reindex(headline.index)
    effect, bound = np.log(headline["risk_ratio"]).abs(), strongest["bound"]
    with np.errstate(divide="ignore"):
        width = np.log(
            headline["sampling_risk_ratio_upper"] / headline["sampling_risk_ratio_lower"]
        )
    return pd.DataFrame(
        {
            "scale": pd.Series(scales),
            "robustness_value": {w: robustness_value(effect[w], scales[w]) for w in scales},
            "strongest": strongest["predictor"],
            "bound": bound,
            "share_of_effect": (bound / effect).mask(bound == 0, 0),
            "share_of_interval": (bound / width).mask(bound == 0, 0),
            "risk_ratio_lower": headline["risk_ratio_lower"] * np.exp(-bound),
            "risk_ratio_upper": headline["risk_ratio_upper"] * np.exp(bound),
        },
        index=headline.index,
    ).reset_index()
