"""Conformal sets for the stacked rows (section 8.1), on one random split of the places per seed."""

from itertools import product

import pandas as pd

from butfor.kinds.precursors.crossover import is_real
from butfor.kinds.precursors.design import REAL
from butfor.kinds.precursors.forest import grow
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.learning.conformal import achieved_coverage, prediction_sets
from butfor.seeds import rng_for, seed_for


def prediction_sets_of(
    rows: pd.DataFrame, settings: HeatwaveSettings, *, new: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A forest learns from half the places. Each other one is new in turn, and the rest calibrate.

    `new` rows are of another event, and so are not exchangeable with these.
    """
    places, found = rows.index.get_level_values("place"), []
    for split in range(settings.seeds):
        shuffled = rng_for(settings.seed, "split", split).permutation(sorted(places.unique()))
        training, held_out = rows[~places.isin(shuffled[::2])], rows[places.isin(shuffled[::2])]
        seed = seed_for(settings.seed, "sets", split)
        forest = grow(training, is_real(training), trees=settings.trees, seed=seed)
        scores = pd.Series(forest.predict(held_out), held_out.index)
        pairs = [(own, scores.drop(place, level="place")) for place, own in scores.groupby("place")]
        if new is not None:
            pairs = [(pd.Series(forest.predict(new), new.index), scores)]
        for (own, others), coverage in product(pairs, dict.fromkeys(settings.coverages)):
            faux, real = prediction_sets(
                own.values, calibration=others.values, events=is_real(others), coverage=coverage
            ).T
            named = {"split": split, "coverage": coverage, "holds_faux": faux, "holds_real": real}
            found.append(own.reset_index(name="probability").assign(**named))
    return pd.concat(found, ignore_index=True)


def coverage_of(sets: pd.DataFrame) -> pd.DataFrame:
    """What each `coverage` achieved over all splits, by true class."""
    tables = {
        coverage: achieved_coverage(
            rows[["holds_faux", "holds_real"]].to_numpy(), (rows["condition"] == REAL).to_numpy()
        ).set_index("outcome")
        for coverage, rows in sets.groupby("coverage")
    }
    return pd.concat(tables, names=["coverage"]).reset_index()
