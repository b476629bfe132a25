"""Generated records for the kind `extremes`, and its first steps as one call."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import stats

from butfor.climate.builtin import human_warming
from butfor.kinds.extremes.answers import interval_of, pick
from butfor.kinds.extremes.climate_models import fit_models
from butfor.kinds.extremes.combining import choose_priors, combine
from butfor.kinds.extremes.estimates import gather_estimates
from butfor.kinds.extremes.pipeline import estimate, read_second
from butfor.kinds.extremes.series import read_climate, read_series
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.schema import parse

TODAY = float(human_warming(2024))
HEAT = {
    "hazard": "heat",
    "time": "year",
    "variable": {"column": "tx", "units": "degC"},
    "event": {"year": 2024},
}


def yearly_heat(seed=0, *, first=1950, last=2024, trend=1.5, shape=-0.2, scale=1.5):
    """A GEV whose location is 30 in 2024, which holds its 30-year event."""
    years = np.arange(first, last + 1)
    gmst = np.interp(years, [2024, 2100], [0, 2.5]) + human_warming(np.minimum(years, 2024))
    noise = stats.genextreme(-shape, 0, scale)
    values = 30 + trend * (gmst - TODAY) + noise.rvs(len(years), np.random.default_rng(seed))
    values[years == 2024] = 30 + noise.isf(1 / 30)
    return pd.DataFrame({"year": years, "tx": values, "gmst": gmst})


def daily_heat(seed=0, *, first=1975, last=2024, trend=1.5):
    """Gaussian days with a standard deviation of 3, around a mean of 30 in mid-July 2024."""
    dates = pd.date_range(f"{first}-01-01", f"{last}-12-31")
    usual = 18 + 12 * np.cos(2 * np.pi * (dates.day_of_year - 197) / 365.25)
    usual += trend * (human_warming(dates.year) - TODAY)
    return pd.DataFrame({"date": dates, "tx": np.random.default_rng(seed).normal(usual, 3)})


def settings_of(**study):
    return parse(ExtremesSettings, {"study": HEAT | study, "effort": "quick"})


def prepared(table, /, emissions=None, **study):
    settings = settings_of(**study)
    readings, series, places = read_series(table, None, settings)
    climate = read_climate(table, {}, emissions or {}, series, settings)
    return SimpleNamespace(
        settings=settings, readings=readings, series=series, places=places, climate=climate
    )


def analysed(table, **study):
    run = prepared(table, **study)
    run.observed = estimate(run.readings, run.series, run.climate, run.settings)
    return run


def concluded(table, runs=None, **study):
    """Up to the table of answers, without the checks."""
    run = analysed(table, **study)
    settings, climate, none = run.settings, run.climate, pd.DataFrame(columns=["model", "year"])
    runs = none if runs is None else runs
    run.ensemble = fit_models(runs, {}, run.series, climate, run.observed, settings)
    run.synthesis = combine({}, run.observed, run.ensemble, climate, settings)
    run.priors = choose_priors(run.series, climate, run.observed, run.synthesis, settings)
    second = read_second(table, None, settings)
    run.answers = gather_estimates(
        run.readings, run.series, second, climate, run.synthesis, run.priors, settings
    )
    return run


def model_runs(trend=1.5, seeds=(10, 11, 12), name="m{}", **keys):
    """As the readers hand them over."""
    runs = {name.format(n): yearly_heat(n, first=1900, last=2060, trend=trend) for n in seeds}
    rows = pd.concat(runs, names=["model"]).reset_index(0).reset_index(drop=True)
    return rows.rename(columns={"tx": "value", "gmst": "warming"}).assign(
        complete=True, rank=0, **keys
    )


def answer(answers, quantity, world="preindustrial", **where):
    for column, value in where.items():
        answers = answers[answers[column] == value]
    return interval_of(pick(answers, quantity, world))
