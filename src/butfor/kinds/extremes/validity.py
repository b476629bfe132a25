"""The simulation on the user's own record, and the tests of each data set's fit."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from butfor.kinds.extremes.answers import ANSWERS, Change, Draws, Quantities, quantities, summarised
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.diagnostics import goodness_of_fit, residual_tests
from butfor.kinds.extremes.estimates import records_of
from butfor.kinds.extremes.observed import additive, event_of, fit_series, usable
from butfor.kinds.extremes.physics import Prior, by_world, in_force
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.learning.seeds import rng_for

FEWEST_TESTED = 15  # years
SECOND = "the second index"  # among the data sets


def simulate(
    readings: pd.DataFrame,
    series: pd.DataFrame,
    climate: Climate,
    priors: pd.DataFrame,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """The coverage of the reported intervals, in records like the first data set's."""
    record, known = records_of(readings, series, climate, settings)[0], by_world(priors)
    weighed = [each for each in climate.compared() if each.world in known]
    alone = [each for each in climate.compared() if each.world not in known]
    parts = [
        coverage(record, changes, known.get(changes[0].world), settings)
        for changes in (weighed, alone)
        if changes
    ]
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
        own: Quantities = in_force(each, changes, prior, rng) if each else {}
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


def diagnose(
    series: pd.DataFrame, second: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> pd.DataFrame:
    """By `dataset`: p-values, the range of its warming, and where its event lies."""
    study = settings.study
    sets = [(name, own, study) for name, own in series.groupby("dataset", sort=False)]
    if study.together:
        sets.append((SECOND, second[second["dataset"] == sets[0][0]], study.second()))
    return pd.DataFrame(
        {"dataset": name, **_tests(own, climate, of, rng_for(settings.seed, "diagnostics"))}
        for name, own, of in sets
    )


def _tests(
    series: pd.DataFrame, climate: Climate, study: ExtremesStudy, rng: np.random.Generator
) -> dict[str, float]:
    tops = usable(series, climate, study).query("rank == 0")
    covariates = tops[climate.names_in(tops)].to_numpy()
    # Totals that overlap are alike by design, so they are tested that many years apart.
    lag = min(math.ceil(study.fitting.overlap), max(1, len(tops) // FEWEST_TESTED))
    years, values = tops["year"].to_numpy()[::lag], additive(tops["value"], study)[::lag]
    found = residual_tests(years, values, covariates[::lag], rng, lag=lag)
    found |= {"coolest": covariates[:, 0].min(), "warmest": covariates[:, 0].max()}
    if study.link == "shift_and_scale":
        found["spread"] = np.nan
    if study.counts_days:
        return found
    fitted = fit_series(series, climate, study, event_of(series, study), np.nan)
    is_unforeseen = fitted.without_event.today()["return_period"][0] == np.inf
    return found | {"fit": goodness_of_fit(fitted, rng), "is_unforeseen": is_unforeseen}
