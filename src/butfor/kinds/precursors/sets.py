"""Conformal sets for the stacked rows (section 8.1), on one random split of the places per seed."""

from collections.abc import Iterator

import pandas as pd

from butfor.arrays import Floats
from butfor.kinds.precursors.crossover import is_real
from butfor.kinds.precursors.design import REAL
from butfor.kinds.precursors.forest import Forest, grow
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.learning.conformal import achieved_coverage, prediction_sets
from butfor.learning.seeds import rng_for, seed_for


def sets_within(rows: pd.DataFrame, settings: HeatwaveSettings) -> pd.DataFrame:
    """Each calibration place in turn is the new one, and the others calibrate its sets."""
    found = []
    for split, forest, held_out in _splits(rows, settings):
        scores = pd.Series(forest.predict(held_out), index=held_out.index)
        for place, new in scores.groupby("place"):
            found += _sets(new, scores.drop(place, level="place"), split, settings)
    return pd.concat(found, ignore_index=True)


def sets_for(new: pd.DataFrame, rows: pd.DataFrame, settings: HeatwaveSettings) -> pd.DataFrame:
    """For the rows of another event, which are not exchangeable with the first one's."""
    found = []
    for split, forest, held_out in _splits(rows, settings):
        scores, calibration = (pd.Series(forest.predict(x), x.index) for x in (new, held_out))
        found += _sets(scores, calibration, split, settings)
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


def _splits(
    rows: pd.DataFrame, settings: HeatwaveSettings
) -> Iterator[tuple[int, Forest, pd.DataFrame]]:
    """A forest on half the places, and the other half's rows."""
    places = rows.index.get_level_values("place")
    for split in range(settings.seeds):
        shuffled = rng_for(settings.seed, "split", split).permutation(sorted(places.unique()))
        held_out = places.isin(shuffled[::2])
        training, seed = rows[~held_out], seed_for(settings.seed, "sets", split)
        forest = grow(training, is_real(training), trees=settings.trees, seed=seed)
        yield split, forest, rows[held_out]


def _sets(
    new: pd.Series, calibration: pd.Series, split: int, settings: HeatwaveSettings
) -> list[pd.DataFrame]:
    probabilities: Floats = new.to_numpy()
    rows = new.reset_index(name="probability")
    found = []
    for coverage in dict.fromkeys(settings.coverages):
        faux, real = prediction_sets(
            probabilities,
            calibration=calibration.to_numpy(),
            events=is_real(calibration),
            coverage=coverage,
        ).T
        found.append(rows.assign(split=split, coverage=coverage, holds_faux=faux, holds_real=real))
    return found
