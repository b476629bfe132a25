"""How often the 95% intervals of an extremes study hold a known truth.

    python benchmarks/extremes_coverage.py [--records 1000] [--seed 1] [--method wwa] [SCENARIO ...]

The records come from scipy's generators and the truths from its distributions, not from butfor's.
Each one's true response is normal, with the mean and the spread that real places show. `record` is
the coverage of the record's own change of intensity. `unflagged` counts the misses of the reported
one to which no check on the series, nor that of agreement, objects. Seed 0 served the design.
"""

import argparse
import time
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import signal, stats

from butfor.climate.builtin import human_warming
from butfor.kinds.extremes.answers import Change, quantities, summarised
from butfor.kinds.extremes.checks import CHECKS
from butfor.kinds.extremes.diagnostics import residual_tests
from butfor.kinds.extremes.fitted import Fitted
from butfor.kinds.extremes.physics import built_in, in_force
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.seeds import rng_for

DRAWS = 500
QUANTITIES = {"return_period": "", "intensity_change": "past", "risk_ratio": "past"}


@dataclass(frozen=True)
class Scenario:
    """A GEV with a location of 30 and a scale of 1.5 today. The event is its 100-year level."""

    years: int = 70
    shape: float = -0.2
    trend: float = 1.3
    scatter: float = 1.1  # of the trend, between places
    hazard: str = "heat"
    scale: float = 1.5
    last_year: str = "random"  # or "event"
    widening: float = 0  # of the log of the scale, for each K
    persistence: float = 0
    step: float = 0  # added to the first third of the record
    change: float = -1.36
    is_emitter: bool = False

    def at(self, warming):
        if self.hazard == "precipitation":
            factor = np.exp(self.trend * warming)
            return stats.genextreme(-self.shape, 30 * factor, self.scale * factor)
        scale = self.scale * np.exp(self.widening * warming)
        return stats.genextreme(-self.shape, 30 + self.trend * warming, scale)

    def record(self, rng):
        years = np.arange(2025 - self.years, 2025)
        warming = human_warming(years) - human_warming(2024)
        noise = rng.normal(size=len(years) + 50) * np.sqrt(1 - self.persistence**2)
        scores = signal.lfilter([1], [1, -self.persistence], noise)[50:]
        values = self.at(warming).ppf(stats.norm.cdf(scores))
        values[: self.years // 3] += self.step
        if self.last_year == "event":
            values[-1] = self.at(0).isf(0.01)
        return pd.DataFrame(
            {"year": years, "value": values, "warming": warming, "is_event": years == 2024}
        )

    def truths(self):
        past, event = self.at(self.change), self.at(0).isf(0.01)
        then = past.isf(0.01)
        change = event - then if self.hazard == "heat" else 100 * (event / then - 1)
        with np.errstate(divide="ignore"):
            ratio = 0.01 / past.sf(event)
        return dict(zip(QUANTITIES, [100, change, ratio if ratio < 1e9 else np.inf], strict=True))


RAIN = Scenario(hazard="precipitation", scale=9, shape=0.1, trend=0.05, scatter=0.05)
SCENARIOS = {
    "heat": Scenario(),
    "rain": RAIN,
    "45_years": Scenario(years=45),
    "event_in_last_year": Scenario(last_year="event"),
    "emitter_of_60_gt": Scenario(change=-0.027, is_emitter=True),
    "step": Scenario(step=2.0),
    "step_down": Scenario(step=-2.0),
    # The spread's growth adds 1.39 K per K to the event's response: within the usual, and on top.
    "widening": Scenario(widening=0.4, trend=1.3 - 1.39),
    "widening_on_top": Scenario(widening=0.4),
    "persistence": Scenario(persistence=0.4),
    "no_change": Scenario(trend=0, scatter=0),
    "no_change_rain": replace(RAIN, trend=0, scatter=0),
}


def outcomes(truth, past, series, record, prior, rng):
    found = quantities(record, []) | in_force(record, [past], prior, rng)
    intervals = {name: summarised(found[name, world], 0.95) for name, world in QUANTITIES.items()}
    row = {name: not intervals[name].excludes(true) for name, true in truth.truths().items()}
    own, change = (
        summarised(record.against(past)["intensity_change"], 0.95),
        intervals["intensity_change"],
    )
    years, values, warming = series[["year", "value", "warming"]].to_numpy().T
    tests = residual_tests(
        years, values if truth.hazard == "heat" else np.log(values), warming, rng, 499
    )
    is_flagged = any(
        tests[name] < CHECKS[name].caution for name in ("break", "persistence", "spread")
    )
    trend = record.response if record.ordinary is None else record.ordinary
    disagrees = bool(prior) and prior.disagreement(summarised(trend, 0.95), 0.95) > 2
    return row | {
        "shown": change.excludes(0),
        "record": not own.excludes(truth.truths()["intensity_change"]),
        "flagged": is_flagged or disagrees,
        "unflagged": not (row["intensity_change"] or is_flagged or disagrees),
        "width": (change.upper - change.lower) / 100,
        "record_width": (own.upper - own.lower) / 100,
    }


def measure(name, scenario, count, method, seed):
    rng, units = rng_for(seed, name), "degC" if scenario.hazard == "heat" else "mm"
    keys = {"variable": {"column": "value", "units": units}, "event": {"year": 2024}}
    study = ExtremesStudy(hazard=scenario.hazard, time="year", method=method, **keys)
    trends = rng.normal(scenario.trend, scenario.scatter, count)
    multiples = stats.truncnorm.rvs(-1 / 0.42, np.inf, 1, 0.42, count, random_state=rng)
    changes = scenario.change * (multiples if scenario.is_emitter else np.ones(count))
    truths = [replace(scenario, trend=t, change=c) for t, c in zip(trends, changes, strict=True)]
    past = Change("past", scenario.change, is_doubtful=scenario.is_emitter)
    series = [each.record(rng).assign(record=number) for number, each in enumerate(truths)]
    event, prior = scenario.at(0).isf(0.01), built_in(study, (), np.nan)
    fitted = Fitted.of(study.fitting, pd.concat(series), ["warming"], "upper", event)
    rows = [
        outcomes(truth, past, own, record, prior, rng)
        for truth, own, record in zip(truths, series, fitted.each(DRAWS, rng), strict=True)
        if record
    ]
    return {"scenario": name, "failed": count - len(rows), **100 * pd.DataFrame(rows).mean()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--records", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--method", choices=["bayesian", "wwa"], default="bayesian")
    given, started = parser.parse_args(), time.process_time()
    rows = [
        measure(name, SCENARIOS[name], given.records, given.method, given.seed)
        for name in given.scenarios
    ]
    print(pd.DataFrame(rows).round(1).to_string(index=False))
    print(f"{time.process_time() - started:.0f} CPU seconds")


if __name__ == "__main__":
    main()
