"""The simulation: how often the intervals hold the truth, in records like the user's own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from butfor.kinds.extremes.answers import ANSWERS, Change, Draws, quantities, summarised
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.estimates import records_of
from butfor.kinds.extremes.physics import Prior, by_world, in_force
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.seeds import rng_for


def simulate(
    readings: pd.DataFrame,
    series: pd.DataFrame,
    climate: Climate,
    priors: pd.DataFrame,
    _curve: pd.DataFrame,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """Of the first data set. It waits for the curve, which MLflow then logs meanwhile."""
    record, known = next(records_of(readings, series, climate, settings)), by_world(priors)
    parts = []
    for is_weighed in (True, False):
        if changes := [each for each in climate.compared() if (each.world in known) == is_weighed]:
            parts.append(coverage(record, changes, known.get(changes[0].world), settings))
    return pd.concat(parts, ignore_index=True).drop_duplicates(["quantity", "world"])


def coverage(
    record: Draws, changes: Sequence[Change], prior: Prior | None, settings: ExtremesSettings
) -> pd.DataFrame:
    """With a prior, each record's true response is drawn from it. No interval is a miss."""
    rng, count = rng_for(settings.seed, "simulation"), settings.replicates
    responses = prior.of_places(np.append(0.5, (np.arange(count) + 0.5) / count)) if prior else None
    truths, records = record.simulated(responses, count, settings.draws(repeated=True), rng)
    true = {key: each[1:] for key, each in quantities(truths, changes).items() if key[0] in ANSWERS}
    found = {key: np.full((count, 3), np.nan) for key in true}
    for number, each in enumerate(records):
        own = quantities(each, []) | in_force(each, changes, prior, rng) if each else {}
        for key in found.keys() & own:
            found[key][number] = summarised(own[key], settings.confidence)
    rows, local = [], [each.world for each in changes if each.is_local]
    for key, (estimates, lower, upper) in ((key, each.T) for key, each in found.items()):
        # A local world's truth is a mean over the record's climates, which only records can give.
        truth = np.full(count, np.median(estimates)) if key[1] in local else true[key]
        outcomes = {
            "coverage": (lower <= truth) & (truth <= upper),
            "too_high": lower > truth,
            "too_low": upper < truth,
            "failed": np.isnan(lower),
        }
        shares = pd.DataFrame(outcomes)[~np.isnan(truth)].mean()
        rows.append({"quantity": key[0], "world": key[1], **shares, "truth": np.median(truth)})
    return pd.DataFrame(rows).assign(records=count)
