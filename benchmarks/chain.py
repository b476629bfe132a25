"""How often the whole chain's interval holds the truth: python benchmarks/chain.py WORLDS

Each generated world has its own warming per tonne of CO2, its own local response, 75 years of
hottest days, and deaths that follow one of the self-test's five truths on London's temperatures.
The two studies are then run as a user's are, one taking up the other's draws.
"""

import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

from butfor.climate.builtin import human_warming
from butfor.graph.running import InMemory
from butfor.kinds.deaths.series import series_of
from butfor.kinds.deaths.truths import TRUTHS, draw_truths
from butfor.workspace.asking import parse_settings

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import mortality
from weather_records import HEAT, yearly_heat

GT_CO2, SEED = 20, 1
WORLDS = {
    "preindustrial": {"warming": {"study": "heat"}},
    "emitter": {"emitter": {"gt_co2": GT_CO2, "until": 2000}},
}
AUGUST = {"from": "2003-08-04", "to": "2003-08-13"}


def study_of_weather(response: float, rng: np.random.Generator):
    years = yearly_heat(rng.integers(2**32), trend=response)
    years.loc[years["year"] == 2024, "tx"] = stats.genextreme(0.2, 30, 1.5).rvs(random_state=rng)
    kind, settings = parse_settings({"study": HEAT | {"kind": "extremes"}, "workers": 1})
    absent = {
        name: source.read(settings, Path())
        for name, source in kind.sources.items()
        if name != kind.table
    }
    run = InMemory(kind, settings, absent | {kind.table: years})
    run.make("extremes_estimates")
    return run.values["extremes_estimates"]


def one_world(truth: str, places, rng: np.random.Generator):
    # As real places' hottest days scatter, and the IPCC's likely range for 1,000 Gt.
    response, per_gt = (
        rng.normal(1.3, 1.1),
        stats.truncnorm.rvs(-2.4, 9, 0.45, 0.189, random_state=rng) / 1000,
    )
    (made,) = draw_truths(truth, places, 1.2, 1.2, rng)
    series, dates = made.series, pd.to_datetime(made.series.days, unit="D")
    table = pd.DataFrame(
        {"date": dates, "temperature": series.temperature, "deaths": series.deaths}
    )
    study = mortality.study(worlds=WORLDS, episodes={"august": AUGUST})
    found = mortality.answers(table, study, links={"heat": study_of_weather(response, rng)})
    lacked = {"preindustrial": human_warming(dates.year), "emitter": GT_CO2 * per_gt}
    spans = {
        "heat": 1,
        "episode.august.heat": dates.to_series().between(*AUGUST.values()).to_numpy(),
    }
    for world, warming in lacked.items():
        for part, counts in spans.items():
            true = made.due_to("heat", series.temperature - response * warming * counts)
            _, lower, upper = found.interval("attributable", world, part)
            yield {"world": world, "part": part, "held": lower <= true <= upper, "shown": lower > 0}


if __name__ == "__main__":
    london = mortality.london(dayfirst=True).query("year > 2000")
    places = series_of(*mortality.made(london, mortality.study("all", "tmean"), "days"))
    rngs = np.random.default_rng(SEED).spawn(int(sys.argv[1]))
    with threadpool_limits(1):
        rows = [
            row for truth, rng in zip(cycle(TRUTHS), rngs) for row in one_world(truth, places, rng)
        ]
    print(pd.DataFrame(rows).groupby(["world", "part"]).mean().round(3))
