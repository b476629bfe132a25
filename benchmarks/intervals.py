"""Coverage of the sampling interval under known truths: python benchmarks/intervals.py [SEED [N]]

Each truth is a term added to the log odds of 6,000 of Alberta's rows, scaled to 480 events. The
response model answers with no learner; benchmarks/learners.py shows what a learner adds.
"""

import sys
from functools import cache

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from butfor.climate.twins import OBSERVED
from butfor.kinds.impacts.truths import shared_effect
from butfor.seeds import rng_for
from known import ROOT, alberta_study, comparison_on, log_headline, log_ratio, truths_on

ROWS, EVENTS, DAYS_OF_A_FIRE = 6000, 480, 5
# Developed on seeds 0 to 3.
SEED, REPLICATES = (*map(int, sys.argv[1:]), *(4, 200)[len(sys.argv) - 1 :])

OWN = ["threshold", "saturating", "interaction", "yearly_slope", "surrounding_days"]
ROUGH = ["z_by_wind", "dry_and_windy", "z_by_fuel", "hinge"]
SHARED = ["day_effect", "week_effect", "year_effect", "trend", "unnamed_fires"]
HELD_FIXED = ["dry_week", "drought"]


@cache
def setting(of_fires: bool):
    """With `of_fires`, 1,200 fires burn for five days each, and the study names no cluster."""
    rng, study = rng_for(SEED, "rows"), alberta_study()
    table = pd.read_csv(ROOT / study["table"])
    table = table.dropna(subset=["temperature", "relative_humidity", "fire_start_date"])
    table = table[table["fire_start_date"].str[:4] == table["year"].astype(str)]
    if of_fires:
        table = _burning(table.sample(ROWS // DAYS_OF_A_FIRE, random_state=rng), rng)
        del study["cluster"]
    else:
        table = table.sample(ROWS, random_state=rng)
    table = table.sort_values(["year", "fire_number"], ignore_index=True)
    comparison = comparison_on(table, study | {"id": []})
    return table, comparison, truths_on(comparison, EVENTS)


def _burning(fires: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A fire's days keep its place and fuel, and much of its weather."""
    start = pd.to_datetime(fires["fire_start_date"])
    return pd.concat(
        fires.assign(
            fire_number=fires["fire_number"] + f"/{day}",
            fire_start_date=start + pd.Timedelta(days=day),
            temperature=fires["temperature"] + rng.normal(0, 2, len(fires)).round(),
            relative_humidity=(fires["relative_humidity"] + rng.normal(0, 5, len(fires)))
            .round()
            .clip(5, 100),
        )
        for day in range(DAYS_OF_A_FIRE)
    )


def standard(values) -> np.ndarray:
    values = pd.Series(np.asarray(values, float))
    return ((values - values.mean()) / values.std()).fillna(0).to_numpy()[:, None]


def fixed_cause(truth: str, truths, rng: np.random.Generator) -> tuple[float, np.ndarray]:
    """Its coefficient and its values, which no world changes."""
    z, periods = truths.dryness[:, 0], truths.sample.periods
    if truth == "dry_week":
        return 0.4, standard(pd.Series(z).groupby(periods["week"]).transform("mean"))
    return 0.5, 0.3 * z[:, None] + np.sqrt(1 - 0.3**2) * rng.normal(size=(len(z), 1))


def term(truth: str, cases: pd.DataFrame, truths, rng: np.random.Generator) -> np.ndarray:
    z, periods = truths.dryness, truths.sample.periods
    observed = truths.sample.predictors[OBSERVED]
    wind = standard(observed["wind_speed"])
    match truth:
        case "z_by_wind":
            return 0.6 * z + 0.3 * z * wind.clip(-3, 3)
        case "dry_and_windy":
            return 0.3 * z + np.log(4) * ((z > 0.5) & (wind > 0))
        case "z_by_fuel":
            return z * np.where(observed["fuel_type"].str.startswith("c"), 0.9, 0.1)[:, None]
        case "hinge":
            return 1.2 * (z - 0.5).clip(0)
        case "day_effect" | "week_effect" | "year_effect":
            period = truth.removesuffix("_effect")
            return 0.6 * z + shared_effect(periods[period], 0.5 if period == "year" else 1, rng)
        case "trend":
            return 0.6 * z + 0.5 * standard(cases["year"])
    return 0.6 * z + shared_effect(
        cases.groupby(["year", cases["fire_number"].str.split("/").str[0]]).ngroup().to_numpy(),
        2,
        rng,
    )


def run(truth: str, number: int) -> dict[str, float]:
    cases, comparison, truths = setting(truth == "unnamed_fires")
    rng = rng_for(SEED, truth, number)
    if truth in HELD_FIXED:
        size, cause = fixed_cause(truth, truths, rng)
        true = truths.adding(0.6 * truths.dryness + size * cause)
    else:
        true = (
            truths.draw(truth, rng)
            if truth in OWN
            else truths.adding(term(truth, cases, truths, rng))
        )
    events = true.given[:, 0] > rng.random(len(cases))
    return {"truth": truth, "true": log_ratio(true.target)} | log_headline(comparison, events)


def summary(records: pd.DataFrame) -> pd.DataFrame:
    true, lower, upper = (records[name] for name in ("true", "lower", "upper"))
    scored = records.assign(
        coverage=true.between(lower, upper), bias=records["estimate"] - true, width=upper - lower
    )
    return scored.groupby("truth", sort=False)[["coverage", "true", "bias", "width"]].mean()


if __name__ == "__main__":
    with threadpool_limits(1):
        truths = (*SHARED, *OWN, *ROUGH, *HELD_FIXED)
        records = pd.DataFrame(run(truth, n) for truth in truths for n in range(REPLICATES))
    print(f"Seed {SEED}, {REPLICATES} replicates\n{summary(records).round(3).to_string()}")
