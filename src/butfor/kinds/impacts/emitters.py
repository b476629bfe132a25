"""Each emitter's effect, from the one world that lacks them all.

In each row an emitter has a fraction of that world's warming, and so gets that fraction of the
row's change in log odds. No learner is asked again, and small effects add up.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.climate.builtin import human_warming
from butfor.climate.emissions import emissions_of, warming_by_emitter
from butfor.climate.warming import unmasked
from butfor.frames import Frames
from butfor.kinds.impacts.estimate import RATIO, with_excess
from butfor.kinds.impacts.headline import headline
from butfor.kinds.impacts.specifications import Specifications, Totals
from butfor.study.events import Study
from butfor.study.settings import Settings


def emitter_fractions(
    cases: pd.DataFrame, tables: Frames, study: Study
) -> Iterator[tuple[str, Floats]]:
    """By world, each emitter's part of each row's warming."""
    for world, _, warmings in _warmings(cases, tables, study):
        yield world, _over(warmings, warmings.sum(axis=0))


def attribute_to_emitters(
    found: Specifications, tables: Frames, answer: Totals, settings: Settings
) -> pd.DataFrame:
    """By world and emitter, the headline of the world without that emitter alone.

    `share_of_total` sets its attributable total against that of all human-induced warming, unless
    that may be zero.
    `added_risk_ratio` is the other counterfactual: the pre-industrial world with it over without.
    """
    study, cases, rows = settings.study, found.cases, []
    for world, names, warmings in _warmings(cases, tables, study):
        scenarios = found.scenarios[found.scenarios["world"] == world]
        so_far = unmasked(study) * human_warming(cases["year"])
        added = _added(found, study.preindustrial, _over(warmings, so_far))
        for n, name in enumerate(names):
            own = [each.emitters[world].query(f"part == {n}") for each in found.spanned]
            total = headline(own, scenarios, settings.confidence)[["world", *RATIO]]
            said = {"emitter": name, "warming": warmings[n].mean(), "added_risk_ratio": added[n]}
            rows.append(total.assign(**said))
    if not rows:
        return pd.DataFrame(columns=["world", "emitter"])
    table = pd.concat(rows, ignore_index=True)
    table = with_excess(table, "attributable", cases["event"].sum(), is_warmer=False)
    of_all = answer.totals.set_index("world").loc[study.preindustrial]
    may_be_zero = of_all["risk_ratio_lower"] <= 1 <= of_all["risk_ratio_upper"]
    return table.assign(
        share_of_total=np.nan if may_be_zero else table["attributable"] / of_all["attributable"]
    )


def _warmings(
    cases: pd.DataFrame, tables: Frames, study: Study
) -> Iterator[tuple[str, pd.Index, Floats]]:
    """By world, its emitters and the global warming that each had caused by each row's time."""
    for name, world in study.worlds.items():
        if world.emitter:
            each = warming_by_emitter(emissions_of(world.emitter, tables.get(name)), cases)
            yield name, each.columns, each.to_numpy().T


def _over(parts: Floats, whole: Floats) -> Floats:
    fractions: Floats = np.divide(parts, whole, out=np.zeros_like(parts), where=whole > 0)
    return fractions


def _added(found: Specifications, whole: str, fractions: Floats) -> Floats:
    """From the pre-industrial world, so far back towards the observed one."""
    change, logs = found.changes[whole], []
    for fitted in found.fits.values():
        weights = fitted.population.weights
        with_it = fitted.risks(change, 1 - fractions) @ weights
        logs.append(np.log(with_it / (fitted.risks(change) @ weights)))
    ratios: Floats = np.exp(np.mean(logs, axis=0))
    return ratios
