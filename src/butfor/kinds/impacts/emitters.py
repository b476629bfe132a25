"""Each emitter's effect, from the one world that lacks them all.

In each row an emitter has a fraction of that world's warming, and so gets that fraction of the
row's change in log odds. No learner is asked again, and small effects add up.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.climate.builtin import human_warming
from butfor.climate.emissions import emissions_of, emitted_warming
from butfor.climate.warming import unmasked
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import RATIO, with_excess
from butfor.kinds.impacts.estimator import Recalibration
from butfor.kinds.impacts.headline import headline
from butfor.kinds.impacts.specifications import Specifications, Totals
from butfor.learning.blocks import Folds
from butfor.study.settings import Settings


def attribute_to_emitters(
    specifications: Specifications,
    worlds: Worlds,
    folds: Folds,
    tables: Mapping[str, pd.DataFrame],
    found: Totals,
    settings: Settings,
) -> pd.DataFrame:
    """By world and emitter, the headline of the world without that emitter alone.

    `share_of_total` sets its attributable total against that of all human-induced warming, unless
    that may be zero.
    `added_risk_ratio` is the other counterfactual: the pre-industrial world with it over without.
    """
    study, cases, comparison = settings.study, folds.cases, specifications.main.comparison
    emitters = {name: world.emitter for name, world in study.worlds.items() if world.emitter}
    if not emitters:
        return pd.DataFrame(columns=["world", "emitter"])
    fits, rows = [list(each.recalibrations()) for each in specifications.spanned], []
    so_far = unmasked(study) * human_warming(cases["year"])
    for world, emitter in emitters.items():
        emissions = emissions_of(emitter, tables.get(world))
        each = (
            replace(emissions, cumulative=own.to_frame()) for _, own in emissions.cumulative.items()
        )
        warmings = np.array([emitted_warming(own, cases) for own in each])
        scenarios = worlds.scenarios[worlds.scenarios["world"] == world]
        fractions = _over(warmings, warmings.sum(axis=0))
        estimates = [_by_learner(comparison, own, scenarios.index, fractions) for own in fits]
        added = _added(fits[0], study.preindustrial, _over(warmings, so_far))
        for n, name in enumerate(emissions.cumulative):
            own = [table[table["emitter"] == n] for table in estimates]
            rows.append(
                headline(own, scenarios, comparison.confidence)[["world", *RATIO]].assign(
                    emitter=name,
                    warming=warmings[n].mean(),
                    added_risk_ratio=added[n],
                )
            )
    table = pd.concat(rows, ignore_index=True)
    table = with_excess(table, "attributable", cases["event"].sum(), is_warmer=False)
    of_all = found.totals.set_index("world").loc[study.preindustrial]
    may_be_zero = of_all["risk_ratio_lower"] <= 1 <= of_all["risk_ratio_upper"]
    return table.assign(
        share_of_total=np.nan if may_be_zero else table["attributable"] / of_all["attributable"]
    )


def _over(parts: Floats, whole: Floats) -> Floats:
    fractions: Floats = np.divide(parts, whole, out=np.zeros_like(parts), where=whole > 0)
    return fractions


def _by_learner(
    comparison: Comparison, fits: list[Recalibration], scenarios: pd.Index, fractions: Floats
) -> pd.DataFrame:
    return pd.DataFrame(
        {"emitter": n} | comparison.estimate(contrast, scenario, comparison.confidence)
        for fitted in fits
        for scenario in scenarios
        for n, contrast in enumerate(fitted.contrasts(scenario, fractions=fractions))
    )


def _added(fits: list[Recalibration], whole: str, fractions: Floats) -> Floats:
    """From the pre-industrial world, so far back towards the observed one."""
    logs = []
    for fitted in fits:
        shift, weights = fitted.change(whole)[1], fitted.population.weights
        with_it, without = (fitted.means(part * shift) @ weights for part in (1 - fractions, 1.0))
        logs.append(np.log(with_it / without))
    ratios: Floats = np.exp(np.mean(logs, axis=0))
    return ratios
