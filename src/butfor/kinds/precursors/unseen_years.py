"""Forecasts of the rule's heat waves, in blocks of years that no step of the fitting has seen.

A case is a day of the season: does a heat wave start on it? Its forecast is issued `lead` days
earlier. The threshold, the selection and every fit come from the other blocks.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd
from scipy.special import logit

from butfor.arrays import Flags, Floats
from butfor.climate.lags import lagged_mean
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.rule import regional_mean, run_means
from butfor.kinds.precursors.settings import HeatwaveSettings, HeatwaveStudy
from butfor.learning.parallel import Compute
from butfor.learning.split import Split
from butfor.seeds import seed_for

FEWEST_YEARS = 8
BLOCKS = 5

FORECAST = "forecast"
# Each is a logistic regression on these columns.
BASELINES = {
    "climatology": ["day", "day_squared"],
    "trend": ["day", "day_squared", "year"],
    "persistence": ["day", "day_squared", "year", "latest", "recent"],
}


@dataclass(frozen=True)
class Forecasts:
    """Both tables are empty where the panel has too few years."""

    cases: Annotated[
        pd.DataFrame, "starts year is_heat_wave lead climatology trend persistence forecast"
    ]
    """By `lead` and day: if it `is_heat_wave`, and each baseline's and learner's probability."""
    folds: Annotated[pd.DataFrame, "lead block threshold predictor"]


def forecast_unseen_years(panel: Panel, settings: HeatwaveSettings) -> Forecasts:
    """Of the years with a temperature and some predictor on most days of the season."""
    names, season = panel.having("temperature", "predictor"), settings.study.hot_season
    daily = pd.DataFrame({name: regional_mean(panel.wide[name]) for name in names})
    is_known = daily.iloc[:, 0].notna() & daily.iloc[:, 1:].notna().any(axis=1)
    seasons = {
        year: pd.DataFrame({"day": range(len(days)), "year": year}, index=days)
        for year in season.years_among(panel.wide.index)
        if is_known.reindex(days := season.days_in(year), fill_value=False).mean() > 0.5
    }
    if len(seasons) < FEWEST_YEARS or not settings.leads:
        return Forecasts(pd.DataFrame(), pd.DataFrame())
    starts = pd.concat(seasons.values())
    starts["day_squared"] = (starts["day"] - starts["day"].mean()) ** 2
    starts["heat"] = run_means(daily.iloc[:, 0], days=settings.study.design.days)
    blocks = [tuple(block.tolist()) for block in np.array_split(list(seasons), BLOCKS)]
    tasks, shared = list(product(settings.tested_leads, blocks)), (daily, starts.dropna(), settings)
    done = Compute.of(settings).map(_forecast, shared, tasks, label="Unseen years")
    cases, folds = zip(*done.values(), strict=True)
    return Forecasts(pd.concat(cases, ignore_index=True), pd.concat(folds, ignore_index=True))


def _forecast(
    shared: tuple[pd.DataFrame, pd.DataFrame, HeatwaveSettings], task: tuple[int, tuple[int, ...]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    (daily, starts, settings), (lead, block) = shared, task
    study, seed = settings.study, seed_for(settings.seed, "unseen", *task)
    threshold = starts["heat"][~starts["year"].isin(block)].quantile(study.percentile / 100)
    known = daily.shift(lead, freq="D")
    recent = lagged_mean(known.iloc[:, 0], range(study.design.days), covered=0)
    cases = starts.assign(latest=known.iloc[:, 0], recent=recent).dropna()
    training, events = ~cases["year"].isin(block).to_numpy(), cases["heat"].to_numpy() > threshold

    def split(x: pd.DataFrame) -> Split:
        return Split(x, events, training, np.ones_like(training))

    baselines = {name: split(cases[terms]).by_default() for name, terms in BASELINES.items()}
    predictors = known.iloc[:, 1:].reindex(cases.index)
    news = beyond(cases[BASELINES["persistence"]], predictors, training=training)
    selected = select(news[training], (events - baselines["persistence"])[training], study)
    # The learners start from persistence, so beating it shows that the predictors add something.
    x = pd.DataFrame(np.column_stack([logit(baselines["persistence"]), news[selected]]))
    fit = partial(split(x.rename(columns=str)).by_default, trees=settings.trees, seed=seed)
    learners = {name: fit(name) for name in settings.learners}
    learners[FORECAST] = np.mean(list(learners.values()), axis=0)
    table = cases[["year"]].assign(is_heat_wave=events, lead=lead, **baselines, **learners)
    years = f"{block[0]}-{block[-1]}"
    fold = {"lead": lead, "block": years, "threshold": threshold, "predictor": selected}
    return table[~training].reset_index(names="starts"), pd.DataFrame(fold)


def beyond(known: pd.DataFrame, predictors: pd.DataFrame, *, training: Flags) -> pd.DataFrame:
    """What each predictor adds: its residual from a regression on `known`, and 0 for a gap."""
    x = np.column_stack([np.ones(len(known)), known - known[training].mean()])
    residuals = {}
    for name, values in predictors.items():
        rows = training & values.notna().to_numpy()
        fitted = x @ np.linalg.lstsq(x[rows], values[rows])[0]
        residuals[name] = values - fitted if rows.any() else values * np.nan
    return pd.DataFrame(residuals).fillna(0)


def select(news: pd.DataFrame, surprise: Floats, study: HeatwaveStudy) -> list[str]:
    """The named predictors, or those that correlate most with what persistence gets wrong."""
    if not isinstance(study.select, int):
        return study.named
    strength = (news.T @ surprise).abs() / np.sqrt((news**2).sum())
    return list(strength.fillna(0).nlargest(study.select).index)
