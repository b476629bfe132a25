"""Time and memory of a whole quick run on larger tables: python benchmarks/scale.py 10 100

Each number is how many copies of Alberta's fires the table holds. `--predictors` instead runs a
table of so many rows with further columns of noise. `--reading` only reads the table. `--asking`
names other questions than the large fires', and `--effort` another effort.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from measure import KEDRO, Cost, measure, scratch_workspace

TABLE, STUDY = "data/raw/alberta_wildfires.csv", "conf/alberta/parameters.yml"
EMISSIONS = "data/raw/emissions.csv"
ASKED = {
    "amounts": {"event": None, "outcome": {"column": "current_size", "kind": "amount"}},
    "counts": {"event": None, "outcome": {"column": "whole_hectares", "kind": "count"}},
    "groups": {"by": ["general_cause", "season"]},
    "emitters": {"worlds": {"preindustrial": {}, "producers": {"emitter": {"table": EMISSIONS}}}},
}
READ = (
    f"from pathlib import Path as P; import butfor.tables.reading as r; r.read_table(P({TABLE!r}))"
)


def lengthen(workspace: Path, copies: int) -> int:
    """The rows written. Each copy of a fire has its own id, place and weather."""
    fires, rng = pd.read_csv(workspace / TABLE), np.random.default_rng(0)
    spreads = {"latitude": 0.05, "longitude": 0.05, "temperature": 0.5, "wind_speed": 1}
    for copy in range(copies):
        moved = {
            name: (fires[name] + rng.normal(0, sd, len(fires))).round(4 if sd < 0.1 else 1)
            for name, sd in spreads.items()
        }
        table = fires.assign(**moved, fire_number=fires["fire_number"] + f"-{copy}")
        table["whole_hectares"] = table["current_size"].round()
        table["wind_speed"] = table["wind_speed"].abs()
        table.to_csv(workspace / TABLE, index=False, header=not copy, mode="a" if copy else "w")
    return len(fires) * copies


def widen(workspace: Path, rows: int, predictors: int) -> None:
    """A short table needs a commoner event than Alberta's."""
    written = yaml.safe_load((workspace / STUDY).read_text())
    study, fires = written["study"], pd.read_csv(workspace / TABLE)
    fires = fires.dropna(subset="temperature").sample(rows, random_state=0)
    names = [f"noise_{n}" for n in range(predictors - len(study["predictors"]))]
    noise = np.random.default_rng(0).normal(size=(rows, len(names))).round(3)
    fires.join(pd.DataFrame(noise, fires.index, names)).to_csv(workspace / TABLE, index=False)
    study["predictors"] += names
    study["event"]["above"] = 2 if rows < 5000 else 200
    (workspace / STUDY).write_text(yaml.safe_dump(written, sort_keys=False))


def ask(workspace: Path, questions: list[str]) -> None:
    written = yaml.safe_load((workspace / STUDY).read_text())
    for question in questions:
        written["study"] |= ASKED[question]
    (workspace / STUDY).write_text(yaml.safe_dump(written, sort_keys=False))
    emitted = [(f"Producer {n}", year, 0.1 * n) for n in range(1, 6) for year in range(1960, 2020)]
    table = pd.DataFrame(emitted, columns=["emitter", "year", "gt_co2"])
    table.to_csv(workspace / EMISSIONS, index=False)


def cost_of(size: int, given: argparse.Namespace) -> Cost:
    predictors, run = given.predictors, [KEDRO, "run", "--params", f"effort={given.effort}"]
    with scratch_workspace() as workspace:
        rows = size if predictors else lengthen(workspace, size)
        if predictors:
            widen(workspace, rows, predictors)
        ask(workspace, given.asking)
        cost = measure(
            [sys.executable, "-c", READ] if given.reading else run, workspace, quiet=True
        )
    print(f"{rows:,} rows: {cost}", flush=True)
    return cost


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", type=int, default=[10, 100])
    parser.add_argument("--predictors", type=int)
    parser.add_argument("--reading", action="store_true")
    parser.add_argument("--asking", nargs="+", default=[], choices=ASKED)
    parser.add_argument("--effort", default="quick")
    given = parser.parse_args()
    first, *others = (cost_of(size, given) for size in given.sizes)
    for other in others:
        time, memory = other.seconds / first.seconds, other.gigabytes / first.gigabytes
        print(f"{time:.1f} times the first one's time, and {memory:.1f} times its memory")
