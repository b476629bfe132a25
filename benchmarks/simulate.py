"""Time our simulation beside a plain script, on the same outcomes, folds and hyperparameters."""

import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import plain
from alberta import alberta, trained
from butfor.kinds.impacts.simulation import Experiment, Replicate, draw_outcomes, run_replicate
from butfor.learning.parallel import Compute

WORKERS = 2
REPLICATES = 2
PAPER_REPLICATES = 5 * 300


def run_ours(experiment: Experiment, replicates: list[Replicate]) -> tuple[float, pd.DataFrame]:
    """The clock includes each worker's encoding and binning, which a long run pays only once."""
    compute, start = Compute(WORKERS), time.perf_counter()
    records = compute.map(run_replicate, experiment, replicates, label="Ours")
    seconds = time.perf_counter() - start
    fits = compute.map(_time_fits, experiment, replicates, label="Ours, by learner")
    log_loss = pd.concat(records.values()).groupby("learner")["log_loss"].mean()
    return seconds, pd.DataFrame(
        {"seconds": pd.DataFrame(fits.values()).mean(), "log_loss": log_loss}
    )


def _time_fits(experiment: Experiment, replicate: Replicate) -> dict[str, float]:
    events, seconds = draw_outcomes(experiment, replicate)[1][:, 0], {}
    for learner in experiment.choices:
        start = time.perf_counter()
        experiment.refit(learner, events, seed=0)
        seconds[learner] = time.perf_counter() - start
    return seconds


def run_plain(experiment: Experiment, replicates: list[Replicate]) -> tuple[float, pd.DataFrame]:
    sample = experiment.comparison.sample
    # As categories, on which scikit-learn's encoder is fastest.
    worlds = {
        name: table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
        for name, table in sample.predictors.items()
    }
    outcomes = [draw_outcomes(experiment, each)[1].astype(int) for each in replicates]
    with Parallel(WORKERS, batch_size=1) as parallel:
        parallel(
            delayed(plain.estimator)("logistic", {"penalty": 1}, 1) for _ in range(8)
        )  # imports
        start = time.perf_counter()
        fits = parallel(
            delayed(plain.simulate)(
                learner,
                choices,
                worlds,
                np.asarray(sample.blocks),
                experiment.comparison.weights,
                y,
            )
            for learner, choices in experiment.choices.items()
            for y in outcomes
        )
        seconds = time.perf_counter() - start
    return seconds, pd.DataFrame(fits).groupby("learner", sort=False)[
        ["seconds", "log_loss"]
    ].mean()


def compare(experiment: Experiment) -> None:
    replicates = [Replicate(t, n) for n in range(REPLICATES) for t in experiment.choices]
    our_seconds, ours = run_ours(experiment, replicates)
    plain_seconds, theirs = run_plain(experiment, replicates)
    table = theirs.join(ours, lsuffix="_plain", rsuffix="_ours")
    table["speedup"] = theirs["seconds"] / ours["seconds"]
    table["log_loss_change_percent"] = 100 * (ours["log_loss"] / theirs["log_loss"] - 1)
    print("\nSeconds for one learner's fits in one replicate, and its mean held-out log loss")
    print(table.round(4).to_string())
    print(f"Fits alone are {theirs['seconds'].sum() / ours['seconds'].sum():.1f} times as fast.")
    print(f"\n{len(replicates)} replicates: plain {plain_seconds:.1f} s, ours {our_seconds:.1f} s")
    print(f"7,500 simulations: {our_seconds / len(replicates) * PAPER_REPLICATES / 3600:.2f} hours")
    print(f"speedup: {plain_seconds / our_seconds:.1f}")


if __name__ == "__main__":
    compare(trained(alberta(workers=WORKERS, study={"surrounding_days": False})))
