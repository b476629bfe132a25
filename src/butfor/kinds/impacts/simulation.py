"""The known-truth experiment of Chou et al. (2025, section 4.2.3): redraw outcomes, refit all."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.climate.worlds import OBSERVED
from butfor.kinds.impacts import estimators
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import point_estimate
from butfor.kinds.impacts.estimators import HEADLINE, headline
from butfor.kinds.impacts.training import Candidates, Choices, Training, prediction_table
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS, Truths
from butfor.learning import metrics
from butfor.learning.crossfit import Split, cross_fit, holding_out
from butfor.learning.learner import Hyperparameters
from butfor.learning.parallel import Compute
from butfor.learning.seeds import rng_for, seed_for
from butfor.learning.tuning import Shortlist, best_candidates, pairs_to_validate, validate_pair
from butfor.study.settings import Settings


class Replicate(NamedTuple):
    truth: str
    number: int

    @property
    def name(self) -> str:
        return f"{self.truth}-{self.number}"


@dataclass(frozen=True)
class Experiment:
    """What all replicates share. Only the outcomes change, so each worker encodes and bins once."""

    comparison: Comparison
    truths: Truths
    choices: Choices
    retune_among: Shortlist | None

    @classmethod
    def of(
        cls, comparison: Comparison, tried: Candidates, training: Training, settings: Settings
    ) -> "Experiment":
        comparison = comparison.in_main_scenarios()
        truths = Truths.of(comparison.sample, training.predictions)
        retune_among = tried.hyperparameters() if settings.retune else None
        return cls(comparison, truths, training.hyperparameters(), retune_among)

    @cached_property
    def splits(self) -> dict[str, Split]:
        sample = self.comparison.sample
        return {block: holding_out(sample, block) for block in sample.block_names}

    def refit(self, learner: str, events: Flags, *, seed: int) -> pd.DataFrame:
        choices = self.choices[learner]
        if self.retune_among:
            choices = self._retuned(learner, self.retune_among[learner], events, seed)
        probabilities = cross_fit(self.splits, learner, events, choices, seed=seed)
        return prediction_table(probabilities, self.comparison.sample)

    def _retuned(
        self, learner: str, listed: list[Hyperparameters], events: Flags, seed: int
    ) -> dict[str, Hyperparameters]:
        sample = replace(self.comparison.sample.in_scenarios([]), events=events)
        candidates = {learner: listed}
        pairs = pairs_to_validate(sample, candidates)
        losses = {pair: validate_pair((sample, candidates, seed), pair) for pair in pairs}
        chosen = best_candidates(sample.block_names, candidates, losses)[learner]
        return {block: listed[number] for block, number in chosen.items()}


def replicates_wanted(settings: Settings) -> list[Replicate]:
    """Every truth gets its first replicate before any gets its second."""
    truths = [*settings.learners, *INDEPENDENT_TRUTHS]
    return [Replicate(truth, number) for number in range(settings.replicates) for truth in truths]


def run_replicates(
    experiment: Experiment, settings: Settings, *, finished: Container[str] = ()
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The name and the records of each replicate that is still to do, as it finishes."""
    to_do = [wanted for wanted in replicates_wanted(settings) if wanted.name not in finished]
    compute = Compute.of(settings)
    for replicate, records in compute.stream(run_replicate, experiment, to_do, label="Simulating"):
        yield replicate.name, records
    compute.release()  # summarising thousands of replicates needs the room


def draw_outcomes(experiment: Experiment, replicate: Replicate) -> tuple[Floats, Flags]:
    """True probabilities and Bernoulli outcomes, with a column per world, `observed` first."""
    rng = rng_for(experiment.comparison.seed, "replicate", *replicate)
    true = experiment.truths.probabilities(replicate.truth, rng)
    return true, true > rng.random(true.T.shape).T


def run_replicate(experiment: Experiment, replicate: Replicate) -> pd.DataFrame:
    """A row per learner, world and estimator. A learner that fails gets a row with the reason."""
    comparison = experiment.comparison
    true, outcomes = draw_outcomes(experiment, replicate)
    seed = seed_for(comparison.seed, *replicate)
    fits, failures = [], []
    for learner in experiment.choices:
        try:
            predictions = experiment.refit(learner, outcomes[:, 0], seed=seed)
            estimates = estimators.estimate(comparison, predictions, outcomes[:, 0])
        except (MemoryError, ImportError):
            raise  # the machine's fault, which must not be stored as the replicate's
        except Exception as error:  # any learner may be plugged in, and raise anything
            failures.append({"learner": learner, "failure": f"{type(error).__name__}: {error}"})
        else:
            scores = _scores(comparison, predictions, true, outcomes)
            fits.append(estimates.join(scores, on="scenario").assign(learner=learner))
    if not failures:
        combined = headline(pd.concat(fits), comparison.is_warmer)
        shared = combined[combined.columns.intersection(fits[0].columns)]
        fits.append(shared.assign(learner=HEADLINE, estimator="targeted"))
    scored = [_with_errors(pd.concat(fits), comparison, true)] if fits else []
    records = pd.concat([*scored, pd.DataFrame(failures)], ignore_index=True)
    return records.assign(truth=replicate.truth, replicate=replicate.number)


def _scores(
    comparison: Comparison, predictions: pd.DataFrame, true: Floats, outcomes: Flags
) -> pd.DataFrame:
    """By world, the metrics that a user could see, and those out of sample in that world."""

    def in_world(name: str) -> dict[str, float]:
        column = predictions.columns.get_loc(name)
        events, p = outcomes[:, column], predictions[name].to_numpy()
        return {
            "auc": metrics.auc(events, p, comparison.sample.blocks),
            "log_loss": float(metrics.log_losses(events, p).mean()),
            "brier_score": metrics.brier_score(events, p),
            "brier_skill": metrics.brier_skill(events, p),
            "calibration_error": metrics.calibration_error(events, p),
            "true_calibration_error": metrics.calibration_error(true[:, column], p),
        }

    seen, held_out = in_world(OBSERVED), predictions[OBSERVED].to_numpy()
    scores = {}
    for world, weights in comparison.weights.items():
        weighted = metrics.calibration_error(outcomes[:, 0], held_out, weights=weights)
        there = {f"world_{metric}": value for metric, value in in_world(world).items()}
        scores[world] = seen | {"weighted_calibration_error": weighted} | there
    return pd.DataFrame.from_dict(scores, orient="index")


def _with_errors(fits: pd.DataFrame, comparison: Comparison, true: Floats) -> pd.DataFrame:
    """Our error of log RR, the paper's (in which the observed rate cancels), and coverage."""
    risk = {name: true[:, j].mean() for j, name in enumerate(comparison.sample.predictors)}
    known = pd.DataFrame(
        vars(point_estimate(risk[OBSERVED], risk[world], is_warmer=comparison.is_warmer[world]))
        for world in fits["scenario"]
    )
    fits = fits.reset_index(drop=True).rename(columns={"scenario": "world"})
    lower, upper = fits["risk_ratio_lower"], fits["risk_ratio_upper"]
    covered = known["risk_ratio"].between(lower, upper).astype(float).where(lower.notna())
    with np.errstate(divide="ignore", invalid="ignore"):
        return fits.assign(
            true_risk_ratio=known["risk_ratio"],
            log_error=np.log(fits["risk_ratio"] / known["risk_ratio"]).abs(),
            paper_error=np.log(fits["counterfactual_risk"] / known["counterfactual_risk"]).abs(),
            ate_error=(fits["ate"] - known["ate"]).abs(),
            covered=covered,
            width=np.log(upper / lower),
        )
