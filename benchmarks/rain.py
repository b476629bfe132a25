"""Is rain credited to warming? python benchmarks/rain.py [SEED [REPLICATES [TRUTH...]]]

12,000 generated fires on the real weather of 15 Australian stations get new outcomes from each
truth, and the response model, with no learner, answers for a world 1.52 K cooler. In every truth
the fire's own dryness, wind, fuel and remoteness matter too.

rain, fwi, deficit  the three that come with the fires, with coefficients fitted to their outcomes
drought             the last 150 days' rain less their evaporation
gale                whether any of days 0 to 3 was both dry and windy
spell               the days since 5 mm fell, and three days running above 30 degC in the next week

The response model cannot express the last three. Its windows were chosen with all but `spell` in
view, and on seed 0.
"""

import os
import sys

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor
from scipy.optimize import brentq
from scipy.special import expit
from threadpoolctl import threadpool_limits

from butfor.climate.fire_weather import fire_indices, read_history
from butfor.climate.humidity import saturation_pressure, vapour_pressure_deficit
from butfor.climate.weather import warm
from butfor.kinds.impacts.checks import CHECKS
from butfor.kinds.impacts.estimate import RATIO
from butfor.schema import parse
from butfor.seeds import rng_for
from butfor.study.events import Study
from known import ROOT, comparison_on

SEED, REPLICATES = (*map(int, sys.argv[1:3]), *(2101, 200)[len(sys.argv) - 1 :])
FOLDER = os.environ.get("BUTFOR_PUBLIC_DATA", ROOT.parent / "shared/data")
DAYS, FIRES = (
    pd.read_csv(f"{FOLDER}/fire_weather/{name}.csv.gz", parse_dates=["date"])
    for name in ("daily", "fires")
)
WARMING, GIVEN = (
    -1.52,
    {"rain": ("large_a", 1.031), "fwi": ("large_b", 1.133), "deficit": ("large_c", 1.174)},
)
FIRES_ALONE = {
    "hazard": "wildfire",
    "time": "date",
    "year": "season",
    "cluster": "date",
    "event": "large_a",
    "weather": {
        "temperature": {"column": "temperature", "units": "degC"},
        "relative_humidity": {"column": "humidity", "units": "percent"},
    },
    "predictors": ["temperature", "vpd", "wind", "fuel", "remoteness"],
    "categorical": ["fuel"],
    "worlds": {"cooler": {"warming": WARMING, "humidity": 0.5}},
}
NO_RAIN = FIRES_ALONE | {"daily": {"table": "daily.csv", "by": "station"}}
RAIN = NO_RAIN | {
    "fire_weather": {
        "rain": {"column": "rain", "units": "mm"},
        "wind": {"column": "wind", "units": "km/h"},
        "latitude": -35,
    }
}


def causes(warming: float) -> dict[str, np.ndarray]:
    """What each truth follows, and the fire's `own` conditions, by plain rolling means."""
    study = parse(Study, RAIN)
    days, fires = (warm(each, warming, study.weather, share=0.5) for each in (DAYS, FIRES))
    history = read_history(days, study, study.weather, study.fire_weather, ["fwi"], by=["station"])
    days = days.join(fire_indices(history, {"": history.columns})[""])
    wide = days.pivot(index="date", columns="station")
    rain, heat, wind = wide["rain"], wide["temperature"], wide["wind"]
    deficit = vapour_pressure_deficit(heat, wide["humidity"])

    def mean(daily: pd.DataFrame, first: int, last: int) -> np.ndarray:
        means = daily.rolling(last - first + 1, min_periods=1).mean().shift(-last).stack()
        return means[pd.MultiIndex.from_frame(fires[["date", "station"]])].to_numpy()

    dry_days = (rain < 5).cumsum()
    since_rain = dry_days - dry_days.where(rain >= 5).ffill().fillna(0)
    hot_spell = (heat > 30).rolling(3).min()
    own = vapour_pressure_deficit(fires["temperature"], fires["humidity"])
    return {
        "own": np.c_[own, fires[["wind", "remoteness"]], pd.get_dummies(fires["fuel"]).iloc[:, 1:]],
        "rain": np.log1p(np.c_[7 * mean(rain, -7, -1), 3 * mean(rain, 1, 3)]),
        "fwi": np.sqrt(mean(wide["fwi"], 0, 3)),
        "deficit": mean(deficit, 1, 3),
        "drought": -0.7 * mean(rain - 0.9 * saturation_pressure(heat), -150, -1),
        "gale": 1.5 * (mean((deficit > 2.5) & (wind > 22), 0, 3) > 0),
        "spell": 0.4 * np.log1p(mean(since_rain, 0, 0)) + 0.8 * (mean(hot_spell, 2, 7) > 0),
    }


def truths() -> dict[str, np.ndarray]:
    """Each fire's risk in the observed and in the cooler world."""
    worlds, risks = [causes(0), causes(WARMING)], {}
    for name, (outcome, _) in GIVEN.items():
        x = [np.c_[each["own"], each[name]] for each in worlds]
        model = GeneralizedLinearRegressor(family="binomial", alpha=0).fit(x[0], FIRES[outcome])
        risks[name] = np.array([model.predict(each) for each in x])
    for name in ("drought", "gale", "spell"):
        odds = np.array([each["own"] @ [0.2, 0.04, 1, -1.6, -1] + each[name] for each in worlds])
        risks[name] = expit(odds + brentq(lambda c, o=odds[0]: expit(o + c).mean() - 0.04, -20, 20))
    return risks


def answers(outcome: np.ndarray, comparisons: dict) -> list[dict]:
    """Each study's log RR with its limits, and whether the check on its rain is passed."""
    found = {
        name: np.log(each.targeted(None, outcome)[RATIO].to_numpy()[0])
        for name, each in comparisons.items()
    }
    without, rows = found.pop("without"), []
    for study, (estimate, lower, upper) in found.items():
        status = "supported"
        if study != "daily rain":
            lower, upper = min(lower, without[1]), max(upper, without[2])
            status = CHECKS["surrounding_days"].status(abs(estimate - without[0]))
        row = {"study": study, "estimate": estimate, "lower": lower, "upper": upper}
        rows.append(row | {"supported": status == "supported"})
    return rows


def summary(records: pd.DataFrame) -> pd.DataFrame:
    covered = records["true"].between(records["lower"], records["upper"])
    scored = records.assign(
        true_ratio=np.exp(records["true"]),
        bias=records["estimate"] - records["true"],
        coverage=covered,
        width=records["upper"] - records["lower"],
        wrong_and_supported=~covered & records["supported"],
    )
    shown = ["true_ratio", "bias", "coverage", "width", "supported", "wrong_and_supported"]
    return scored.groupby("study", sort=False)[shown].mean()


if __name__ == "__main__":
    studies = {"daily rain": RAIN, "daily, no rain": NO_RAIN, "fires alone": FIRES_ALONE}
    studies["without"] = FIRES_ALONE | {"surrounding_days": False}
    comparisons = {name: comparison_on(FIRES, study, DAYS) for name, study in studies.items()}
    risks_of = truths()
    with threadpool_limits(1):
        for truth in sys.argv[3:] or risks_of:
            now, then = risks_of[truth]
            draws = (rng_for(SEED, truth, n).random(len(now)) < now for n in range(REPLICATES))
            records = pd.DataFrame(row for each in draws for row in answers(each, comparisons))
            found = summary(records.assign(true=np.log(now.mean() / then.mean())))
            print(f"\n{truth}, seed {SEED}, {REPLICATES} replicates\n{found.round(3).to_string()}")
            if truth in GIVEN:
                column, ratio = GIVEN[truth]
                given = pd.DataFrame(answers(FIRES[column].to_numpy(bool), comparisons))
                print(f"On the given outcomes, whose ratio is {ratio}:")
                print(np.exp(given.set_index(["study", "supported"])).round(3))
