"""How the forecasts of unseen years compare with each baseline, lead by lead."""

import numpy as np
import pandas as pd
from scipy.stats import t

from butfor.arrays import Floats, Integers
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.unseen_years import BASELINES, FORECAST, Forecasts
from butfor.learning.metrics import clustered_standard_error

COLUMNS = ["lead", "forecaster", "against", "skill", "lower", "upper"]


def score_forecasts(forecasts: Forecasts, settings: HeatwaveSettings) -> pd.DataFrame:
    """The Brier skill of every forecaster against every other baseline."""
    forecasters, rows = [FORECAST, *settings.learners, *BASELINES], []
    for lead, cases in forecasts.cases.groupby("lead") if len(forecasts.cases) else []:
        errors = cases[forecasters].sub(cases["is_heat_wave"], axis=0) ** 2
        years, confidence = pd.factorize(cases["year"])[0], settings.confidence
        for name in forecasters:
            for against in (baseline for baseline in BASELINES if baseline != name):
                own, reference = errors[[name, against]].to_numpy().T
                interval = skill(own, reference, years, confidence=confidence)
                rows.append((lead, name, against, *interval))
    return pd.DataFrame(rows, columns=COLUMNS)


def skill(
    errors: Floats, reference: Floats, years: Integers, *, confidence: float
) -> tuple[float, float, float]:
    """1 - mean(errors) / mean(reference), with Student's interval over years.

    Days of one summer share their weather, so a year, numbered from 0, is the independent unit.
    """
    ratio, count = errors.mean() / reference.mean(), years.max() + 1
    influence = (errors - ratio * reference) / reference.mean()
    spread = clustered_standard_error(influence, years) * np.sqrt(count / (count - 1))
    margin = t.ppf((1 + confidence) / 2, count - 1) * spread
    return float(1 - ratio), float(1 - ratio - margin), float(min(1, 1 - ratio + margin))


def skilful_leads(table: pd.DataFrame) -> list[int]:
    """Those at which the forecast's whole interval lies above zero, against every baseline."""
    lowest = table[table["forecaster"] == FORECAST].groupby("lead")["lower"].min(skipna=False)
    return [int(lead) for lead in lowest.index[lowest > 0]]
