"""Each emitter's effect, from the one world that lacks them all.

In each row an emitter has a fraction of that world's warming, and so gets that fraction of the
row's change in log odds. No learner is asked again, and small effects add up.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.climate.builtin import human_warming, regional_pattern
from butfor.climate.emissions import emissions_of, emitted_warming
from butfor.climate.twins import OBSERVED
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.estimate import with_attributable_total
from butfor.kinds.impacts.population import Population
from butfor.kinds.impacts.subsets import Way
from butfor.kinds.impacts.targeted import Update, contrasts, fit_update
from butfor.kinds.impacts.totals import spanning_total
from butfor.study.events import Study

# A learner's step, with its predictions in every scenario.
Step = tuple[Update, pd.DataFrame]


def answer_emitters(
    ways: Sequence[Way],
    worlds: Worlds,
    cases: pd.DataFrame,
    totals: pd.DataFrame,
    study: Study,
    tables: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """By world and emitter, the headline of the world without that emitter alone.

    `share_of_total` sets its attributable total against that of all human-induced warming, unless
    that may be zero.
    `added_risk_ratio` is the other counterfactual: the pre-industrial world with it over without.
    """
    emitters = {name: world.emitter for name, world in study.worlds.items() if world.emitter}
    if not emitters:
        return pd.DataFrame(columns=["world", "emitter"])
    whole = study.preindustrial
    comparison, steps = ways[0][0], [_steps(way) for way in ways]
    population = Population.of(comparison.sample.events, comparison.population_rate)
    rows = []
    for world, emitter in emitters.items():
        emissions = emissions_of(emitter, tables.get(world))
        names = list(emissions.cumulative)
        warmings = np.array(
            [
                emitted_warming(replace(emissions, cumulative=emissions.cumulative[[name]]), cases)
                for name in names
            ]
        )
        scenarios = worlds.scenarios[worlds.scenarios["world"] == world]
        fractions = _over(warmings, warmings.sum(axis=0))
        estimates = [
            _by_learner(way, own, list(scenarios.index), fractions, population)
            for way, own in zip(ways, steps, strict=True)
        ]
        so_far = regional_pattern(study.region or "").past * human_warming(cases["year"])
        added = _added(steps[0], whole, _over(warmings, so_far), population)
        for place, name in enumerate(names):
            own = [each[each["place"] == place] for each in estimates]
            ceiling = comparison.sample.family.ceiling
            rows.append(
                spanning_total(own, scenarios, comparison.level, ceiling).assign(
                    emitter=name,
                    warming=warmings[place].mean(),
                    added_risk_ratio=added[place],
                    source=emissions.citation,
                )
            )
    table = pd.concat(rows, ignore_index=True)
    table = with_attributable_total(table, cases["event"].sum(), is_warmer=False)
    of_all = totals.set_index("world").loc[whole]
    may_be_zero = of_all["risk_ratio_lower"] <= 1 <= of_all["risk_ratio_upper"]
    return table.assign(
        share_of_total=np.nan if may_be_zero else table["attributable"] / of_all["attributable"]
    )


def _steps(way: Way) -> list[Step]:
    comparison, predictions = way
    return [
        (fit_update(comparison.basis, comparison.sample.events, own[OBSERVED].to_numpy()), own)
        for _, own in predictions.groupby("learner", sort=False)
    ]


def _over(parts: Floats, whole: Floats) -> Floats:
    fractions: Floats = np.divide(parts, whole, out=np.zeros_like(parts), where=whole > 0)
    return fractions


def _by_learner(
    way: Way, steps: list[Step], scenarios: list[str], fractions: Floats, population: Population
) -> pd.DataFrame:
    comparison = way[0]
    events = comparison.sample.events
    return pd.DataFrame(
        {"scenario": scenario, "place": place, "estimator": "targeted"}
        | vars(comparison.estimate(contrast, scenario, comparison.level))
        for update, own in steps
        for scenario in scenarios
        for place, contrast in enumerate(
            contrasts(
                update, scenario, own[scenario].to_numpy(), events, population, True, fractions
            )
        )
    )


def _added(steps: list[Step], whole: str, fractions: Floats, population: Population) -> Floats:
    """From the pre-industrial world, so far back towards the observed one."""
    logs = []
    for update, own in steps:
        move = update.move(whole, own[whole].to_numpy())
        with_it, without = (
            update.means_after(move, population, part)[1] @ population.weights
            for part in (1 - fractions, 1.0)
        )
        logs.append(np.log(with_it / without))
    ratios: Floats = np.exp(np.mean(logs, axis=0))
    return ratios
