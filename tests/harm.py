"""Small tables of deaths, burned area and groups, whose true means are known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import generated

COOLING = -1.5


def _lagged(values, weights):
    return lfilter(weights, 1, np.r_[np.full(len(weights), values[0]), values])[len(weights) :]


def expected_deaths(table, warming=0.0):
    """Heat kills within three days, and cold over three weeks. Winter kills too, warm or not."""
    temperature = table["temperature"].to_numpy() + warming
    heat = _lagged(np.logaddexp(0, (temperature - 21) / 1.5) * 1.5, [0.015, 0.01, 0.005, 0.003])
    cold = _lagged(np.logaddexp(0, (12 - temperature) / 3) * 3, np.full(21, 0.0004))
    winter = 0.08 * np.cos(2 * np.pi * table["date"].dt.day_of_year.to_numpy() / 365)
    return table["people"].to_numpy() * 3e-5 * np.exp(heat + cold + winter)


def city(years=9, *, seed=0):
    """A row a day. Deaths are overdispersed by day, and share an effect by week."""
    rng = np.random.default_rng(seed)
    dates = pd.date_range("2005-01-01", f"{2004 + years}-12-31")
    usual = 11 - 11 * np.cos(2 * np.pi * (dates.day_of_year - 15) / 365)
    table = pd.DataFrame(
        {
            "date": dates,
            "temperature": (usual + lfilter([1], [1, -0.7], rng.normal(0, 3, len(dates)))).round(1),
            "smog": rng.gamma(4, 5, len(dates)).round(),
            "people": np.linspace(1e6, 1.3e6, len(dates)).round(),
        }
    )
    return table.assign(deaths=drawn_deaths(expected_deaths(table), rng))


def drawn_deaths(means, rng):
    weekly = rng.gamma(400, 1 / 400, len(means) // 7 + 1).repeat(7)[: len(means)]
    return rng.poisson(means * weekly * rng.gamma(40, 1 / 40, len(means)))


def city_study(**changes):
    return {
        "hazard": "heat",
        "id": "date",
        "time": "date",
        "outcome": {"column": "deaths", "kind": "count", "exposure": "people"},
        "weather": {"temperature": {"column": "temperature", "units": "degC"}},
        "predictors": ["temperature", "smog"],
        "worlds": {"past": {"warming": COOLING}},
    } | changes


def expected_area(table, warming=0.0):
    return np.exp(0.08 * (table["temperature"] + warming - 20) + 0.04 * table["wind"]).to_numpy()


def burned(rows=1500, *, tail=3.0, seed=0):
    """Areas with a Pareto tail of this index. Below 2 it has no variance."""
    table, rng = generated.fires(rows, seed=seed), np.random.default_rng([seed, 1])
    return table.assign(area=expected_area(table) * rng.pareto(tail, rows) * (tail - 1))


def fire_study(**changes):
    """For `burned` or `grouped`, with one world."""
    study = generated.study(worlds={"past": {"warming": COOLING}}, predictors=PREDICTORS) | changes
    return {key: study[key] for key in study if key != "event" or "outcome" not in changes}


PREDICTORS = ["temperature", "wind", "fuel"]
AREA = {"column": "area", "kind": "amount"}
UNEQUAL = {"a": 0.0, "b": 0.06, "c": 0.12, "d": 0.2}
EQUAL = dict.fromkeys(UNEQUAL, 0.1)


def group_risk(table, slopes, warming=0.0):
    heat = table["district"].map(slopes) * (table["temperature"] + warming - 20)
    return expit(-2 + heat + 0.06 * (table["wind"] - 12)).to_numpy()


def grouped(rows=3000, slopes=UNEQUAL, *, seed=0):
    """Fires in districts, each with its own slope in temperature. No learner is told of them."""
    rng = np.random.default_rng([seed, 2])
    table = generated.fires(rows, seed=seed).assign(district=rng.choice(list(slopes), rows))
    return table.assign(large=(rng.random(rows) < group_risk(table, slopes)).astype(int))
