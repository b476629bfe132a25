"""Forecasts that were made elsewhere, row by row."""

import pandas as pd
from scipy.special import expit, logit

from butfor.errors import ButforError
from butfor.kinds.forecast.daily import days_and_places, place_columns
from butfor.kinds.forecast.holdout import resampling_blocks
from butfor.kinds.forecast.pool import Pool, fit_pool, pooled
from butfor.messages import refuse_cells
from butfor.study.columns import declared, local_times
from butfor.study.events import Study
from butfor.study.forecast import OutsideForecast
from butfor.study.ids import id_keys, refuse_bad_ids, row_ids
from butfor.tables.headers import has_column
from butfor.tables.values import numbers, refuse_fill_values

OUTSIDE = "outside."  # begins its column among the cases
FEWEST_TO_LEARN = 10  # rows of each outcome
_NEVER_SURE = 0.01  # an ensemble's 0 and 1 are no certainties


def outside_values(
    table: pd.DataFrame, theirs: pd.DataFrame, named: OutsideForecast, study: Study, lead: int
) -> pd.Series:
    """For each row of the study's `table`; NaN where there is none."""
    values = numbers(declared(theirs, named.column_at(lead) or "", study)).astype(float)
    refuse_fill_values(values)
    has_time = all(has_column(theirs, name) for name in study.time_columns)
    dated = study if has_time else study.model_copy(update={"time": "date"})
    if named.issued:
        day, issued = (local_times(theirs, n, study)["date"] for n in (dated.time, named.issued))
        is_late = ~((day.dt.normalize() - issued.dt.normalize()).dt.days >= lead) & values.notna()
        why = f"is not {lead} days before the day that it forecasts, so it would come too late."
        refuse_cells(declared(theirs, named.issued, study), is_late, why)
    if theirs is table:
        return values
    if study.id and all(has_column(theirs, name) for name in study.id):
        refuse_bad_ids(ids := row_ids(theirs, study))
        keys, wanted = id_keys(ids), id_keys(row_ids(table, study))
    else:
        by = [name for name in place_columns(study) if has_column(theirs, name)]
        keys = days_and_places(theirs, dated, by)
        wanted = days_and_places(table, study, by, once=False)
    return values.set_axis(keys).reindex(wanted).set_axis(table.index)


def outside_of(cases: pd.DataFrame) -> pd.DataFrame:
    """By name, those that have a column at the cases' lead."""
    found = cases.loc[:, cases.columns.str.startswith(OUTSIDE)].dropna(axis=1, how="all")
    return found.rename(columns=lambda name: name.removeprefix(OUTSIDE))


def spread_of(values: pd.Series) -> float:
    """Its standard deviation, or 0 for probabilities."""
    return 0.0 if values.dropna().between(0, 1).all() else float(values.std()) or 1.0


def as_log_odds(values: pd.Series, spread: float) -> pd.Series:
    """On the scale on which forecasts are pooled."""
    return values / spread if spread else logit((values + _NEVER_SURE) / (1 + 2 * _NEVER_SURE))


def weighed(log_odds: pd.DataFrame, cases: pd.DataFrame) -> Pool:
    """On the training rows that have them all. It starts from the first, and keeps its ranking."""
    past = cases.loc[log_odds.dropna().index].query("role != 'test'")
    if not can_weigh(past):
        raise ButforError(
            f"To weigh {log_odds.columns[0]}, butfor needs it for {FEWEST_TO_LEARN} events and as "
            "many non-events in the years just before the cut-off. Move `forecast.cutoff` later. "
            "Until then it can be a baseline, if it holds probabilities."
        )
    return fit_pool(log_odds.loc[past.index], past["event"].to_numpy(), resampling_blocks(past))


def can_weigh(cases: pd.DataFrame) -> bool:
    events = cases["event"][cases["role"] != "test"]
    return bool(min(events.sum(), (~events).sum()) >= FEWEST_TO_LEARN)


def outside_scores(values: pd.Series, cases: pd.DataFrame) -> pd.Series:
    """Calibrated on the training years. Probabilities can do without."""
    spread = spread_of(values)
    log_odds = as_log_odds(values.dropna(), spread).to_frame()
    if spread or can_weigh(cases[values.notna()]):
        return pd.Series(pooled(weighed(log_odds, cases), log_odds), log_odds.index)
    return expit(log_odds[values.name])
