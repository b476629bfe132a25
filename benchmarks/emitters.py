"""Emitters in a study of extremes: the total interval's coverage, and the cost of many."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from butfor import api
from butfor.climate.emissions import KELVIN_PER_GT, RESPONSE_ERROR
from butfor.kinds.extremes.answers import INTERVAL, Fitted, Inference, answers, pick
from butfor.kinds.extremes.emitters import with_response
from butfor.kinds.extremes.model import TREND
from butfor.kinds.extremes.observed import fit_datasets
from butfor.kinds.extremes.simulation import drawn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from weather_records import HEAT, prepared, yearly_heat

RECORDS = 400


def coverage(gt_co2, rng):
    """Each record has its own true response to CO2, drawn from the assessed distribution."""
    run = prepared(yearly_heat())
    truth = fit_datasets(run.series, run.climate, run.settings.study)
    model, theta, unit = truth.model, truth.fit.points, truth.records.unit
    responses = rng.normal(1, RESPONSE_ERROR, 2 * RECORDS)
    effects = theta[0, TREND] * gt_co2 * KELVIN_PER_GT * responses[responses > 0][:RECORDS]
    chances = model.log_chance(theta, truth.events + np.append(0, effects)[None])[0]
    fitted = Fitted.of(model, drawn(model, theta, truth.records, RECORDS, rng), truth.events * unit)
    found = answers(fitted, {"without": -gt_co2 * KELVIN_PER_GT}, Inference(), None)
    for name, scale, true in [
        ("intensity_change", "absolute", effects * unit),
        ("risk_ratio", "ratio", np.exp(chances[0] - chances[1:])),
    ]:
        sampled = pick(found, name, "without")[INTERVAL].to_numpy()
        total = np.array([with_response(row, scale, 0.95) for row in sampled])
        holds = [((each[:, 1] <= true) & (true <= each[:, 2])).mean() for each in (total, sampled)]
        print(f"{gt_co2} Gt, {name}: {holds[0]:.1%}, or by sampling alone {holds[1]:.1%}")


def cpu_seconds(emitters):
    amounts = 120 / np.arange(1, emitters + 1) ** 1.5
    table = pd.DataFrame({"emitter": range(emitters), "year": 2000, "gt_co2": amounts})
    with TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "firms.csv"), index=False)
        study = HEAT | {"worlds": {"firms": {"emitter": {"table": path}}}}
        start = time.process_time()
        api.run("extremes", yearly_heat(), study, effort="quick").write_report(folder)
        return time.process_time() - start


if __name__ == "__main__":
    for size in (1, 60, 1000):
        coverage(size, np.random.default_rng(size))
    cpu_seconds(1)  # pays for the imports
    for count in (1, 20, 180):
        print(f"{count} emitters: {cpu_seconds(count):.1f} CPU s")
