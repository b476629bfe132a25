"""How often the 95% sampling interval holds the truth in two kinds of awkward table.

    python benchmarks/small_tables.py

One is a balanced sample of 800 rows from a population with 2% events. The other has fires of many
days that share an effect, with and without their `cluster`. The response model does all the
fitting, so no other learner's interval widens the answer.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from butfor.climate.humidity import vapour_pressure_deficit
from butfor.climate.twins import Twins
from butfor.kinds.impacts.comparison import Comparison
from butfor.learning.blocks import periods_of
from butfor.learning.sample import Sample

TABLES = 400
rng = np.random.default_rng(0)


def weather(rows):
    summers = pd.to_datetime(
        pd.DataFrame({"year": rng.integers(2010, 2019, rows), "month": 5, "day": 1})
    )
    date = summers + pd.to_timedelta(rng.integers(0, 150, rows), unit="D")
    readings = {"t": rng.normal(20, 6, rows), "rh": rng.uniform(15, 80, rows)}
    return pd.DataFrame({"date": date, "wind": rng.gamma(4, 3, rows), **readings})


def log_odds(table, warming, slope):
    return (
        -4.5
        - 4 * slope
        + slope * (table["t"].to_numpy() + warming - 20)
        + 0.06 * table["wind"].to_numpy()
    )


def measure(table, events, warming, true, rate=None, clusters=None):
    """Whether the interval holds the `true` ratio to the observed world, and its log width."""
    worlds = {
        name: table[["wind"]].assign(t=t, vpd=vapour_pressure_deficit(t, table["rh"]))
        for name, t in [("observed", table["t"]), ("world", table["t"] + warming)]
    }
    cases = table.assign(year=table["date"].dt.year, month=table["date"].dt.month)
    periods, blocks = periods_of(cases), pd.Categorical(cases["year"] // 3)
    sample = Sample(
        Twins.of(worlds), events, blocks, periods["day"] if clusters is None else clusters, periods
    )
    comparison = Comparison(sample, {"world": True}, 0.95, 0, rate)
    blind = pd.DataFrame(events.mean(), table.index, list(worlds))
    found = comparison.targeted(blind).iloc[0]
    lower, upper = found[["risk_ratio_lower", "risk_ratio_upper"]]
    return {"covers": lower < true < upper, "width": np.log(upper / lower)}


def balanced(warming, slope):
    whole = weather(300_000)
    risk, there = (expit(log_odds(whole, each, slope)) for each in (0, warming))
    events = rng.random(len(whole)) < risk
    for _ in range(TABLES):
        rows = np.ravel([rng.choice(np.flatnonzero(events == y), 400, False) for y in (0, 1)])
        table, true = whole.iloc[rows].reset_index(drop=True), there.mean() / risk.mean()
        found = measure(table, events[rows], warming, true, events.mean())
        yield {"table": f"Balanced, {slope} per K, {warming:+} K"} | found


def lasting(days):
    fire, effects = np.arange(3000) // days, rng.normal(0, 2, (400, 1))
    for _ in range(TABLES):
        first, table = weather(3000).iloc[fire].reset_index(drop=True), weather(3000)
        table["date"] = first["date"] + pd.to_timedelta(np.arange(3000) % days, unit="D")
        table["t"] = 20 + 0.8 * (first["t"] - 20) + 0.6 * (table["t"] - 20)
        risk, there = (expit(log_odds(table, each, 0.12) + effects).mean() for each in (0, 3))
        events = rng.random(3000) < expit(log_odds(table, 0, 0.12) + rng.normal(0, 2, 3000)[fire])
        for name, clusters in [("with", fire), ("without", None)]:
            found = measure(table, events, 3, there / risk, clusters=clusters)
            yield {"table": f"Fires of {days} days, {name} their cluster"} | found


if __name__ == "__main__":
    rows = [
        row for warming in (-1.5, 3) for slope in (0.12, 0.25) for row in balanced(warming, slope)
    ]
    rows += [row for days in (5, 30) for row in lasting(days)]
    print(pd.DataFrame(rows).groupby("table", sort=False).mean().round(3).to_string())
