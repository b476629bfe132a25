"""The run's test of itself: the whole method, on made-up deaths whose causes are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.kinds.deaths.burden import SIDES, Warming, burden, interval_of
from butfor.kinds.deaths.curves import response_of
from butfor.kinds.deaths.fitting import TooLittleError, fit_places
from butfor.kinds.deaths.series import Series
from butfor.kinds.deaths.specifications import Specification
from butfor.kinds.deaths.truths import draw_truths
from butfor.seeds import rng_for, seed_for

COOLING = 1.0  # K
CONFIDENCE = 0.95
SPELL_DAYS = 14
MOST_ROWS, MOST_PLACES = 40_000, 30  # of a longer study, a sample of its places is tested
COLUMNS = ["truth", "replicate", "figure", "true", "estimate", "lower", "upper"]


@dataclass(frozen=True)
class Experiment:
    places: Sequence[Series]
    specifications: Sequence[Specification]
    side: str
    risk: float
    dispersion: float
    seed: int


def sample_of(places: Sequence[Series], seed: int) -> list[Series]:
    most = max(1, MOST_ROWS * len(places) // sum(len(each.days) for each in places))
    most = min(most, MOST_PLACES)
    return [places[n] for n in sorted(rng_for(seed, "tested").permutation(len(places))[:most])]


def replicate(experiment: Experiment, task: tuple[str, int]) -> pd.DataFrame:
    """Four figures beside their truths. But for the `total`, they are due to 1 K of warming."""
    side, rng = experiment.side, rng_for(experiment.seed, *task)
    truths = draw_truths(task[0], experiment.places, experiment.risk, experiment.dispersion, rng)
    places, specifications = [each.series for each in truths], experiment.specifications
    try:
        fits = fit_places(places, specifications)
    except TooLittleError:
        return pd.DataFrame(columns=COLUMNS)
    response = response_of(
        places, specifications, fits, side=side, seed=seed_for(experiment.seed, *task)
    )
    last = _worst_spell(places[0], side)

    def in_spell(series: Series) -> Flags:
        return (last - SPELL_DAYS < series.days) & (series.days <= last)

    def weights(series: Series) -> Floats:
        return np.array([np.ones(len(series.days)), in_spell(series)])

    cases = max(each.cases.max() for each in places) + 1
    due = burden(response, weights, Warming.uniform(-COOLING, cases))
    found = {name: due[0, n] for n, name in enumerate(SIDES)}
    found |= {
        "spell": due[1, SIDES.index(side)],
        "total": burden(response, weights)[0, SIDES.index(side)],
    }
    true = dict.fromkeys(found, 0.0)
    for truth in truths:
        x, counts = truth.series.temperature, COOLING * ~np.isnan(truth.series.deaths)
        for name in SIDES:
            true[name] += truth.due_to(name, x - counts)
        true["spell"] += truth.due_to(side, x - counts * in_spell(truth.series))
        true["total"] += truth.due_to(side, np.where(counts, truth.arms[side].start, x))
    rows = [
        (*task, name, true[name], *interval_of(each.estimate, each.draws, CONFIDENCE))
        for name, each in found.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def scores_of(replicates: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How often the interval held the truth, and the estimate's median error as a share of it."""
    true = replicates["true"].astype(float)
    scored = replicates.assign(
        held=(replicates["lower"] <= true) & (true <= replicates["upper"]),
        error=replicates["estimate"].astype(float) / true.where(true != 0) - 1,
    )
    return scored.groupby(by, sort=False).agg(
        replicates=("held", "size"), coverage=("held", "mean"), error=("error", "median")
    )


def _worst_spell(series: Series, side: str) -> int:
    """Its last day."""
    temperature = pd.Series(series.temperature + 0 * series.deaths) * (1 if side == "heat" else -1)
    return int(series.days[temperature.rolling(SPELL_DAYS // series.step, 1).sum().idxmax()])
