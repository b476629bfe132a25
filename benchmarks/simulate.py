"""Time our simulation beside two scripts, on the same outcomes, folds and hyperparameters."""

import time
from importlib import import_module

import numpy as np
import pandas as pd

from alberta import alberta, made
from butfor.kinds.impacts.simulation import Experiment, Replicate, draw_outcomes, run_replicate
from butfor.learning.parallel import Compute

COMPUTE = Compute(workers=2)
REPLICATES = 2
PAPER_REPLICATES = 5 * 300


def timed(work, shared, tasks: list, label: str) -> tuple[float, list]:
    """After a first task on each worker, since a long run imports and encodes only once."""
    COMPUTE.map(work, shared, tasks[: 2 * COMPUTE.workers], label=f"{label}, starting")
    start = time.perf_counter()
    found = COMPUTE.map(work, shared, tasks, label=label)
    return time.perf_counter() - start, list(found.values())


def run_ours(experiment: Experiment, replicates: list[Replicate]) -> tuple[float, pd.Series]:
    seconds, records = timed(run_replicate, experiment, replicates, "Ours")
    return seconds, pd.concat(records).groupby("learner")["log_loss"].mean()


def run_script(name: str, experiment: Experiment, replicates: list[Replicate]):
    sample = experiment.comparison.sample
    # As categories, on which scikit-learn's encoder is fastest.
    worlds = {
        world: table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
        for world, table in sample.predictors.items()
    }
    outcomes = [draw_outcomes(experiment, each)[1].astype(int) for each in replicates]
    given = name, worlds, np.asarray(sample.blocks), experiment.audit.args[0].weights
    tasks = [(learner, n) for learner in experiment.choices for n in range(len(outcomes))]
    seconds, fits = timed(_fit, (*given, experiment.choices, outcomes, {}), tasks, name.title())
    return seconds, pd.DataFrame(fits).groupby("learner", sort=False)[
        ["seconds", "log_loss"]
    ].mean()


def _fit(shared: tuple, task: tuple[str, int]) -> dict:
    (name, worlds, blocks, weights, choices, outcomes, kept), (learner, number) = shared, task
    script = import_module(name)
    if not kept:
        kept[name] = script.prepare(worlds, blocks)
    return script.simulate(learner, choices[learner], kept[name], weights, outcomes[number])


def compare(experiment: Experiment) -> None:
    replicates = [Replicate(t, n) for n in range(REPLICATES) for t in experiment.choices]
    ours, log_loss = run_ours(experiment, replicates)
    careful, of_careful = run_script("careful", experiment, replicates)
    plain, of_plain = run_script("plain", experiment, replicates)
    table = of_plain.join(of_careful, suffixes=("_plain", "_careful"))
    table["our_log_loss_change_percent"] = 100 * (log_loss / of_plain["log_loss"] - 1)
    print("\nSeconds for one learner's fits in one replicate, and its mean held-out log loss")
    print(table.round(4).to_string())
    print(f"\nPlain {plain:.1f} s, careful {careful:.1f} s, ours {ours:.1f} s")
    print(f"7,500 simulations: {ours / len(replicates) * PAPER_REPLICATES / 60:.0f} minutes")
    print(f"beside the careful script: {careful / ours:.1f}")
    print(f"speedup: {plain / ours:.1f}")


if __name__ == "__main__":
    settings = alberta(workers=COMPUTE.workers, study={"surrounding_days": False})
    compare(*made(settings, "experiment"))
