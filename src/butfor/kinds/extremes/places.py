"""The same fit at each station or cell, weighed with its neighbours and with the models."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtr, ndtri

from butfor.answers.interval import Interval
from butfor.arrays import Flags, Floats
from butfor.kinds.extremes.answers import INTERVAL, TODAY, Observed
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.fitted import Fitted
from butfor.kinds.extremes.observed import fitted_rows, points, problem_of
from butfor.kinds.extremes.physics import (
    OWN,
    Prior,
    built_in,
    by_world,
    is_brief,
    per_fraction,
    regions_at,
    regions_of,
)
from butfor.kinds.extremes.sampling import normal
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.learning.parallel import Compute
from butfor.seeds import rng_for
from butfor.sources.areas import on_the_globe

PLACE_COLUMNS = (
    "place latitude longitude problem p_value is_discovery is_odd record_trend record_error "
    "pooled_trend quantity world estimate lower upper record_estimate"
)
NEIGHBOURS, FEWEST_NEIGHBOURS, FURTHEST = 6, 3, 600 / 6371  # the last in radians
ODD = 3  # standard errors from the neighbours
_AT_ONCE, _DRAWS = 500, 200
_Z = ndtri(0.975)


def fit_places(
    series: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    priors: pd.DataFrame,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """Answers by `place`. One that has none has a `problem`. Only intensity gets an interval.

    A place's event is its own value in the event's year, or else the level that is as rare there
    as the event was in the whole area.
    """
    if series.empty:
        return pd.DataFrame(columns=PLACE_COLUMNS.split())
    study, rows = settings.study, fitted_rows(series, climate.year, settings.study)
    places = series.groupby("place", sort=False)[["latitude", "longitude"]].first()
    tops, none = rows[rows["rank"] == 0], np.zeros(0, int)
    values, own = tops["value"].to_numpy(), tops.groupby("place").indices
    places["problem"] = [problem_of(values[own.get(each, none)], study) for each in places.index]
    ready = places.index[places["problem"] == ""]
    in_year = series[(series["year"] == study.event.year) & (series["rank"] == 0)]
    events = in_year.set_index("place")["value"].reindex(ready)
    events[(study.event.value is not None) | (study.is_relative & (events <= 0))] = np.nan
    found = [pd.DataFrame(columns=["place"], dtype=places.index.dtype)]
    if len(ready):
        rows = rows.assign(record=ready.get_indexer(rows["place"])).query("record >= 0")
        rows = climate.joined(rows.sort_values("record", kind="stable"))
        batches = [batch for _, batch in rows.groupby(rows["record"] // _AT_ONCE)]
        shared = batches, events, climate, observed.fits["shared_period"].iloc[0], settings
        fits = Compute.of(settings).map(_fit_some, shared, range(len(batches)), label="Places")
        trends = pd.concat(fits[batch][1] for batch in sorted(fits)).join(places)
        places = places.join(trends := _pooled(trends, settings))
        places.loc[trends.index[trends["record_trend"].isna()], "problem"] = "The fit failed."
        known, brief = by_world(priors), is_brief(series, study)
        for fitted, own in fits.values():
            found += _answers(fitted, places.loc[own.index], known, brief, climate, settings)
    places["problem"] = places["problem"].replace("", np.nan).astype("str")
    joined = places.reset_index().merge(pd.concat(found), how="left")
    joined = joined.reindex(columns=PLACE_COLUMNS.split())
    return joined.assign(**{name: joined[name].eq(1) for name in ("is_discovery", "is_odd")})


def _fit_some(
    shared: tuple[list[pd.DataFrame], pd.Series, Climate, float, ExtremesSettings], batch: int
) -> tuple[Fitted, pd.DataFrame]:
    """One batch's estimates, and by place its own response and that one's standard error."""
    batches, events, climate, period, settings = shared
    study, rows = settings.study, batches[batch]
    names, events = climate.names_in(rows), events.iloc[rows["record"].unique()]
    parts = [each for _, each in rows.groupby("record")] if study.distribution == "gpd" else [rows]
    kept = pd.concat(points(each, names, study) for each in parts)
    method = replace(study.fitting, sampler=normal)
    fitted = Fitted.of(method, kept, names, study.tail, events.to_numpy(), period)
    draws = fitted.each(_DRAWS, rng_for(settings.seed, "places", batch))
    responses = np.array([each.response if each else [np.nan] * (1 + _DRAWS) for each in draws])
    columns = {"record_trend": responses[:, 0], "record_error": responses.std(axis=1, ddof=1)}
    return fitted, pd.DataFrame(columns, events.index)


def _pooled(places: pd.DataFrame, settings: ExtremesSettings) -> pd.DataFrame:
    """Each record's test of no trend, by Benjamini and Hochberg's rule; and its neighbours' say."""
    found = places[["record_trend", "record_error"]].assign(pooled_trend=places["record_trend"])
    trends, errors = found.dropna().to_numpy().T[:2]
    known = found.dropna().index
    found.loc[known, "p_value"] = p_values = 2 * ndtr(-np.abs(trends) / errors)
    adjusted = scipy.stats.false_discovery_control(p_values)
    found.loc[known, "is_discovery"] = 1.0 * (adjusted <= 1 - settings.confidence)
    placed = places.dropna(subset=["record_trend", "latitude", "longitude"])
    if len(placed) > FEWEST_NEIGHBOURS and settings.study.method != "wwa":
        spots = on_the_globe(placed[["latitude", "longitude"]])
        said = with_neighbours(spots, *placed[["record_trend", "record_error"]].to_numpy().T)
        found.loc[placed.index, ["pooled_trend", "is_odd"]] = np.column_stack(said)
    return found


def with_neighbours(spots: Floats, trends: Floats, errors: Floats) -> tuple[Floats, Flags]:
    """Each trend, drawn towards its neighbours' median; and whether it is odd among them.

    It keeps the share of its departure that is real in such a network. An odd one keeps none.
    Neighbours share their weather, so no error is taken to shrink.
    """
    tree = scipy.spatial.KDTree(spots)
    near = tree.query(spots, NEIGHBOURS + 1, distance_upper_bound=FURTHEST)[1][:, 1:]
    around = pd.DataFrame(np.append(trends, np.nan)[near])
    has_some = (around.count(axis=1) >= FEWEST_NEIGHBOURS).to_numpy()
    if not has_some.any():
        return trends, has_some
    departures = np.where(has_some, trends - around.median(axis=1), 0)
    scatter = scipy.stats.median_abs_deviation(departures[has_some], scale="normal")
    real = max(0, scatter**2 - np.median(errors) ** 2)
    is_odd = np.abs(departures) > ODD * np.sqrt(np.maximum(scatter**2, errors**2 / 2))
    # Even an ordinary record counts as one among its neighbours.
    kept = np.where(is_odd, 0, np.maximum(real / (real + errors**2), 1 / (NEIGHBOURS + 1)))
    return trends - (1 - kept) * departures, is_odd


def _answers(
    fitted: Fitted,
    places: pd.DataFrame,
    priors: dict[str, Prior],
    brief: bool,
    climate: Climate,
    settings: ExtremesSettings,
) -> Iterator[pd.DataFrame]:
    """The built-in models are those of each place's own region."""
    study, chances = settings.study, 0.5 + np.array([0, -0.5, 0.5]) * settings.confidence
    trends, errors, alone = places[["pooled_trend", "record_error", "record_trend"]].to_numpy().T
    at_sea = regions_of(study, np.nan, np.nan)
    regions = [each or at_sea for each in regions_at(places["latitude"], places["longitude"])]
    sizes = [per_fraction(study, each) for each in fitted.natural(fitted.events[:, None])[:, 0]]
    usual = cache(lambda where, size: built_in(study, where, size, is_brief=brief))

    def rows(quantity: str, world: str, **columns: Floats) -> pd.DataFrame:
        return pd.DataFrame(columns).assign(place=places.index, quantity=quantity, world=world)

    yield rows("return_period", TODAY, estimate=fitted.today()["return_period"])
    for change in climate.compared(with_doubt=False):
        responses = trends[:, None] + np.outer(errors, ndtri(chances))
        if prior := priors.get(change.world):
            for n in np.flatnonzero(np.isfinite(trends)):
                own = prior if prior.source == OWN else usual(regions[n], sizes[n]) or prior
                record = Interval(*trends[n] + errors[n] * np.array([0, -_Z, _Z]))
                responses[n] = own.updated(record, chances)
        found = [fitted.responding(each).against(change) for each in (*responses.T, alone)]
        yield rows("risk_ratio", change.world, estimate=found[0]["risk_ratio"])
        ends = zip([*INTERVAL, "record_estimate"], found, strict=True)
        yield rows("intensity_change", change.world, **{k: v["intensity_change"] for k, v in ends})
