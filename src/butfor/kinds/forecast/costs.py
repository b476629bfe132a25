"""What acting on a forecast would cost, at the real rate of events."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from butfor.answers.table import Answer
from butfor.kinds.forecast.designs import STANDS_FOR
from butfor.kinds.forecast.forecaster import Forecaster
from butfor.learning.weights import at_population_rate, error_table
from butfor.skill.scores import Resamples

COST_RATIOS = {0.2, 1.0, 5.0, 20.0, 100.0}
MOSTLY = 0.95
AROUND_THE_ODDS = np.geomspace(1 / 30, 10, 40)


def alarm_score(model: Forecaster) -> float:
    """The score, on the table's own scale, from which the decision is `event`."""
    level, rate = np.array(model.alarm_level), model.options.population_rate
    if rate:
        level = at_population_rate(level, sample_rate=rate, population_rate=model.training_rate)
    return round(float(level), 12)  # a balanced table ties with it, whatever the last digits


def errors_of(model: Forecaster, test: pd.DataFrame, scores: pd.Series) -> pd.DataFrame:
    """As sampled and, where its rate is known, in the population."""
    ratios = sorted({*COST_RATIOS, model.cost_ratio})
    sampled = error_table(test["event"].to_numpy(), scores.to_numpy(), cost_ratios=ratios)
    tables = [sampled.assign(weighting="none")]
    if model.scale == "population":
        tables.append(_really(model, test, scores, ratios).assign(weighting="population"))
    return pd.concat(tables)


def value_of(model: Forecaster, test: pd.DataFrame, forecasts: pd.DataFrame) -> pd.DataFrame:
    """By `model` and `cost_ratio`, on the rows that every one of them forecasts."""
    forecasts = forecasts.dropna()
    odds = test[STANDS_FOR].sum() / test["event"].sum() - 1
    tables = (
        _really(model, test.loc[scores.index], scores, odds * AROUND_THE_ODDS).assign(model=name)
        for name, scores in forecasts.drop(columns="base_rate").items()
    )
    return pd.concat(tables)[["model", "cost_ratio", "value"]]


def real_costs(
    model: Forecaster, cases: pd.DataFrame, scores: pd.Series, resamples: Resamples
) -> list[Answer]:
    """None where the table hides how rare events are."""
    if model.scale == "over-sampled":
        return []
    test, is_alarm = cases.loc[scores.index], scores >= alarm_score(model)
    events, hits = (resamples.totals(each) for each in (test["event"], test["event"] & is_alarm))
    alarms = resamples.totals(test[STANDS_FOR] * is_alarm)
    with np.errstate(divide="ignore", invalid="ignore"):
        found = {
            "alarms": (alarms / _years_in(test, cases), "a year", np.inf),
            "events": (events / _years_in(test, cases), "a year", np.inf),
            "false_alarms": ((alarms - hits) / events, "for each event", np.inf),
            "missed": (100 * (1 - hits / events), "%", 100),
        }
    return [
        replace(resamples.answer(name, values, within=(0, most)), units=units)
        for name, (values, units, most) in found.items()
    ]


def _really(
    model: Forecaster, test: pd.DataFrame, scores: pd.Series, ratios: Iterable[float]
) -> pd.DataFrame:
    risks = model.rescaled(scores.to_numpy(), model.training_rate)
    events, weights = test["event"].to_numpy(), test[STANDS_FOR].to_numpy()
    return error_table(events, risks, cost_ratios=ratios, weights=weights)


def _years_in(test: pd.DataFrame, cases: pd.DataFrame) -> float:
    """Less the share of a season's rows that its first and last year lack."""
    years, days = test["year"].nunique(), cases["date"].dt.day_of_year
    dated = test["date"][test["date"].dt.year == test["year"]]
    if len(dated) < MOSTLY * len(test):  # the rows have no days, or their years span New Year
        return float(years)
    return float(
        years - days.lt(days[dated.idxmin()]).mean() - days.gt(days[dated.idxmax()]).mean()
    )
