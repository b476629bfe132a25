"""Forecasts of the rule's heat waves, in blocks of years that no step of the fitting has seen.

A case is a day of the season: does a heat wave start on it? Its forecast is issued `lead` days
earlier. Places' normals, the threshold, the selection and every fit come from the other blocks.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import logit

from butfor.arrays import Flags, Floats
from butfor.climate.lags import lagged_mean
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.rule import regional_mean, run_means
from butfor.kinds.precursors.settings import HeatwaveSettings, HeatwaveStudy
from butfor.learning.parallel import Compute
from butfor.learning.seeds import seed_for
from butfor.learning.split import Split

FEWEST_YEARS = 8
BLOCKS = 5

FORECAST = "forecast"
# Each is a logistic regression on these columns.
BASELINES = {
    "climatology": ["day", "day_squared"],
    "trend": ["day", "day_squared", "year"],
    "persistence": ["day", "day_squared", "year", "latest", "recent"],
}

Block = tuple[int, ...]


@dataclass(frozen=True)
class Forecasts:
    """Both tables are empty where the panel has too few years."""

    cases: pd.DataFrame
    """By `lead` and day: if it `is_heat_wave`, and each baseline's and learner's probability."""
    folds: pd.DataFrame
    """By `lead` and `block`: the `threshold` and each selected `predictor`."""


@dataclass(frozen=True)
class Record:
    """The region's days, as one block's training years see them."""

    daily: pd.DataFrame
    """The mean over places of temperature, then of each predictor."""
    starts: pd.DataFrame
    """The season's days: calendar terms, `is_training` and `is_heat_wave`."""
    threshold: float


def forecast_unseen_years(panel: Panel, settings: HeatwaveSettings) -> Forecasts:
    years = usable_years(panel, settings.study)
    if len(years) < FEWEST_YEARS or not settings.leads:
        return Forecasts(pd.DataFrame(), pd.DataFrame())
    blocks = [tuple(block.tolist()) for block in np.array_split(years, BLOCKS)]
    records = {block: record_of(panel, settings.study, years, held_out=block) for block in blocks}
    tasks = list(product(settings.tested_leads, blocks))
    done = Compute.of(settings).map(_forecast, (records, settings), tasks, label="Unseen years")
    cases, folds = zip(*done.values(), strict=True)
    return Forecasts(pd.concat(cases, ignore_index=True), pd.concat(folds, ignore_index=True))


def usable_years(panel: Panel, study: HeatwaveStudy) -> list[int]:
    """Those with a temperature and some predictor for the region on most days of the season."""
    season = study.hot_season
    daily = _regional(panel, usual=season.holds(panel.wide.index))
    is_known = daily.iloc[:, 0].notna() & daily.iloc[:, 1:].notna().any(axis=1)
    return [
        year
        for year in season.years_among(panel.wide.index)
        if is_known.reindex(season.days_in(year), fill_value=False).mean() > 0.5
    ]


def record_of(panel: Panel, study: HeatwaveStudy, years: list[int], *, held_out: Block) -> Record:
    season, dates = study.hot_season, panel.wide.index
    training_years = [year for year in years if year not in held_out]
    usual = season.holds(dates) & np.isin(season.year_of(dates), training_years)
    daily = _regional(panel, usual=usual)
    starts = pd.concat(
        pd.DataFrame({"day": range(len(days)), "year": year}, index=days)
        for year in years
        for days in [season.days_in(year)]
    )
    means = run_means(daily.iloc[:, 0], days=study.design.days).reindex(starts.index)
    is_training = starts["year"].isin(training_years)
    threshold = means[is_training].quantile(study.percentile / 100)
    starts = starts.assign(
        day_squared=(starts["day"] - starts["day"].mean()) ** 2,
        is_training=is_training,
        is_heat_wave=means > threshold,
    )
    return Record(daily, starts[means.notna()], threshold)


def _regional(panel: Panel, *, usual: Flags) -> pd.DataFrame:
    values = {name: panel.wide[name] for name in panel.having("temperature", "predictor")}
    return pd.DataFrame({name: regional_mean(v, usual=v[usual]) for name, v in values.items()})


def _forecast(
    shared: tuple[dict[Block, Record], HeatwaveSettings], task: tuple[int, Block]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    (records, settings), (lead, block) = shared, task
    record, seed = records[block], seed_for(settings.seed, "unseen", *task)
    cases, predictors = known_at(record, lead=lead, days=settings.study.design.days)
    training, events = cases["is_training"].to_numpy(), cases["is_heat_wave"].to_numpy()

    def split(x: pd.DataFrame) -> Split:
        return Split(x, events, training, np.ones_like(training))

    baselines = {name: split(cases[terms]).by_default() for name, terms in BASELINES.items()}
    news = beyond(cases[BASELINES["persistence"]], predictors, training=training)
    selected = select(news[training], (events - baselines["persistence"])[training], settings.study)
    # The learners start from persistence, so beating it shows that the predictors add something.
    x = pd.DataFrame(np.column_stack([logit(baselines["persistence"]), news[selected]]))
    fit = partial(split(x.rename(columns=str)).by_default, trees=settings.trees, seed=seed)
    learners = {name: fit(name) for name in settings.learners}
    forecast = {FORECAST: np.mean(list(learners.values()), axis=0)}
    table = cases[["year", "is_heat_wave"]].assign(lead=lead, **baselines, **learners, **forecast)
    fold = {"lead": lead, "block": f"{block[0]}-{block[-1]}", "threshold": record.threshold}
    held_out = table[~training].reset_index(names="starts")
    return held_out, pd.DataFrame(fold | {"predictor": selected})


def known_at(record: Record, *, lead: int, days: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cases with the temperatures of `lead` days before, and the predictors of that day."""
    earlier = record.daily.shift(lead, freq="D")
    temperature = earlier.iloc[:, 0]
    recent = lagged_mean(temperature, range(days), covered=0)
    cases = record.starts.assign(latest=temperature, recent=recent).dropna()
    return cases, earlier.iloc[:, 1:].reindex(cases.index)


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
