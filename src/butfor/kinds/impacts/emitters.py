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
from butfor.kinds.impacts.comparison import Specification
from butfor.kinds.impacts.estimate import RATIO, with_excess
from butfor.kinds.impacts.headline import headline
from butfor.kinds.impacts.specifications import Specifications, Totals
from butfor.study.settings import Settings


def attribute_to_emitters(
    specifications: Specifications,
    tables: Mapping[str, pd.DataFrame],
    found: Totals,
    settings: Settings,
) -> pd.DataFrame:
    """By world and emitter, the headline of the world without that emitter alone.

    `share_of_total` sets its attributable total against that of all human-induced warming, unless
    that may be zero.
    `added_risk_ratio` is the other counterfactual: the pre-industrial world with it over without.
    """
    study, cases = settings.study, specifications.cases
    emitters = {name: world.emitter for name, world in study.worlds.items() if world.emitter}
    if not emitters:
        return pd.DataFrame(columns=["world", "emitter"])
    so_far, rows = unmasked(study) * human_warming(cases["year"]), []
    for world, emitter in emitters.items():
        emissions = emissions_of(emitter, tables.get(world))
        each = (
            replace(emissions, cumulative=own.to_frame()) for _, own in emissions.cumulative.items()
        )
        warmings = np.array([emitted_warming(own, cases) for own in each])
        scenarios = specifications.scenarios[specifications.scenarios["world"] == world]
        fractions = _over(warmings, warmings.sum(axis=0))
        estimates = [
            own.comparison.estimates(own.fits, scenarios.index, fractions=fractions)
            for own in specifications.spanned
        ]
        added = _added(specifications.main, study.preindustrial, _over(warmings, so_far))
        for n, name in enumerate(emissions.cumulative):
            own = [table[table["part"] == n] for table in estimates]
            rows.append(
                headline(own, scenarios, settings.confidence)[["world", *RATIO]].assign(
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


def _added(main: Specification, whole: str, fractions: Floats) -> Floats:
    """From the pre-industrial world, so far back towards the observed one."""
    change, logs = main.comparison.model.changes[whole], []
    for fitted in main.fits.values():
        weights = fitted.population.weights
        with_it = [fitted.risks(change, 1 - own) @ weights for own in fractions]
        logs.append(np.log(with_it / (fitted.risks(change) @ weights)))
    ratios: Floats = np.exp(np.mean(logs, axis=0))
    return ratios
