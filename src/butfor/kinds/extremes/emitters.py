"""Each emitter's effect: removed from the event's world, and added to the pre-industrial one.

Limits are found for a few sizes of warming and interpolated, so many emitters cost little
more than one.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from butfor.arrays import Floats
from butfor.climate.builtin import human_warming
from butfor.climate.emissions import response_multiples
from butfor.kinds.extremes.answers import INTERVAL, Fitted
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.counting import counter_of
from butfor.kinds.extremes.observed import fit_datasets, pooled, series_tests
from butfor.kinds.extremes.rivals import guarded_answers
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.kinds.extremes.synthesis import Scale, from_additive, to_additive
from butfor.learning.seeds import rng_for

TOGETHER = ""  # the `emitter` that stands for all of a world's
EFFECT_COLUMNS = ["world", "emitter", "quantity", *INTERVAL]
ADDED = "added_risk_ratio"

_RUNGS = 6
_STRAIGHT = 0.002  # K: below this, an effect is proportional to the warming
_SCORES = stats.norm.ppf((np.arange(500) + 0.5) / 500)
_RESPONSES = response_multiples(np.random.default_rng(0), len(_SCORES))

# From changes of the warming, and whether to find limits, to every data set's answers,
# with a `world` for each change.
Asker = Callable[[Floats, bool], pd.DataFrame]


def emitter_effects(
    readings: pd.DataFrame, series: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> pd.DataFrame:
    """By `world`, `emitter` and `quantity`, from the observations, with sampling intervals."""
    if climate.emitters.empty:
        return pd.DataFrame(columns=EFFECT_COLUMNS)
    totals = climate.emitters.groupby("world", as_index=False)["warming"].sum()
    rows = pd.concat([climate.emitters, totals.assign(emitter=TOGETHER)], ignore_index=True)
    sizes, parts = rows["warming"].to_numpy(), []
    removed = {name: name for name in ["risk_ratio", *["extra_days"] * settings.study.counts_days]}
    for origin, sign, names in [
        (0.0, -1, removed),
        (-float(human_warming(climate.year)), 1, {"risk_ratio": ADDED}),
    ]:
        ask = _asker(readings, series, climate, settings, origin)
        for quantity, values in _at_sizes(ask, sizes, sign, list(names)).items():
            parts.append(rows.assign(quantity=names[quantity]).join(values))
    return pd.concat(parts, ignore_index=True)[EFFECT_COLUMNS]


def _asker(
    readings: pd.DataFrame,
    series: pd.DataFrame,
    climate: Climate,
    settings: ExtremesSettings,
    origin: float,
) -> Asker:
    """For changes from the climate that is `origin` K warmer than the event's."""
    if settings.study.counts_days:
        counters = [
            counter_of(name, readings, series, climate, settings)
            for name in series["dataset"].unique()
        ]

        def count(changes: Floats, has_limits: bool) -> pd.DataFrame:
            worlds = pd.DataFrame({"world": list(map(str, range(len(changes)))), "change": changes})
            asked = (
                worlds.assign(is_local=False),
                settings.confidence,
                settings.samples * has_limits,
            )
            return pd.concat(
                each.seen_from(origin).answers(*asked, rng_for(settings.seed, "observed"))
                for each in counters
            )

        return count
    today = fit_datasets(series, climate, settings.study)
    tests = series_tests(series, climate, settings)

    def fit(changes: Floats, has_limits: bool) -> pd.DataFrame:
        # A profile searches all its records at once, so each change gets a copy of them. A
        # bootstrap instead puts every question to the same resamples.
        inference = settings.inference()
        copies = 1 if has_limits and inference.samples else len(changes)
        rows = np.repeat(np.arange(len(today.records)), copies)
        records = today.records[rows]
        records.covariates[..., 0] -= origin
        batches = enumerate(changes.reshape(-1, copies))
        found = guarded_answers(
            Fitted.of(today.model, records, today.events[rows] * records.unit),
            tests.iloc[rows],
            {f"{n}/": np.resize(batch, len(rows)) for n, batch in batches},
            inference,
            rng_for(settings.seed, "observed"),
            bounded=("trend", "risk_ratio") * has_limits,
        )
        return found.assign(world=found["world"] + (found["record"] % copies).astype(str))

    return fit


@np.errstate(all="ignore")
def _at_sizes(
    ask: Asker, sizes: Floats, sign: int, quantities: list[str]
) -> dict[str, pd.DataFrame]:
    """Each quantity's interval for each size. An emitter with no warming yet has no effect."""
    distinct = np.unique(sizes[sizes > 0])
    rungs = np.unique(np.maximum(distinct, _STRAIGHT))
    rungs = rungs if len(rungs) <= _RUNGS else np.geomspace(rungs[0], rungs[-1], _RUNGS)
    found: dict[str, dict[str, Floats]] = {quantity: {} for quantity in quantities}
    for known, ends in ((distinct, ["estimate"]), (rungs, ["lower", "upper"])):
        table = ask(sign * known, len(ends) > 1)
        for quantity in quantities:
            scale: Scale = "ratio" if quantity == "risk_ratio" else "absolute"
            own = pooled(table[table["quantity"] == quantity])
            for end in ends:
                slopes = np.interp(sizes, known, to_additive(own[end].to_numpy(), scale) / known)
                found[quantity][end] = from_additive(np.where(sizes > 0, sizes * slopes, 0), scale)
    frames = {quantity: pd.DataFrame(ends) for quantity, ends in found.items()}
    return {name: each.where(each["estimate"].notna(), axis=0) for name, each in frames.items()}


@np.errstate(all="ignore")
def with_response(interval: Floats, scale: Scale, confidence: float) -> Floats:
    """Widen (estimate, lower, upper) for the doubt about how much warming CO2 causes.

    The effect is a split normal, times the response as a multiple of its best estimate. A ratio
    is scaled as a fraction of the larger chance. That is exact for a small effect, and too wide
    for a large one, whose fraction levels off.
    """
    if np.isnan(interval).any():
        return interval
    fraction = np.where(interval > 1, 1 - 1 / interval, interval - 1)
    estimate, lower, upper = fraction if scale == "ratio" else to_additive(interval, scale)
    halves = np.where(_SCORES < 0, estimate - lower, upper - estimate)
    effects = estimate + halves * _SCORES / stats.norm.ppf((1 + confidence) / 2)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    low, high = np.quantile(np.outer(effects, _RESPONSES), tails, method="nearest")
    ends = np.array([np.fmin(low, lower), np.fmax(high, upper)])
    if scale == "ratio":
        ends = np.where(ends > 0, 1 / np.maximum(1 - ends, 0), np.maximum(1 + ends, 0))
    return np.append(interval[0], ends if scale == "ratio" else from_additive(ends, scale))
