"""The known-truth experiment of Chou et al. (2025, section 4.2.3): redraw outcomes, refit all."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Outcomes
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import HEADLINE, RATIO, TARGETED, point_estimate
from butfor.kinds.impacts.headline import over_learners
from butfor.kinds.impacts.partitions import Partition
from butfor.kinds.impacts.simulation_summary import SUBSETS
from butfor.kinds.impacts.subsets import targeted_levels
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS, SURROUNDING_DAYS, Truth, Truths
from butfor.learning.crossfit import Choices, cross_fit
from butfor.learning.learner import Hyperparameters
from butfor.learning.parallel import Compute
from butfor.learning.tuning import Shortlist, best_candidates, pairs_to_validate, validate_pair
from butfor.seeds import rng_for, seed_for
from butfor.study.settings import Settings

# One replicate in so many tests the subsets too. Each tests all their levels, so that is plenty.
SUBSETS_EVERY = 3

Predictions = dict[str, pd.DataFrame]
# Adds the paper's estimators and metrics to the learners' estimates, given their predictions, the
# true means and the outcomes in every world.
Audit = Callable[[pd.DataFrame, Predictions, Floats, Outcomes], pd.DataFrame]


class Replicate(NamedTuple):
    truth: str
    number: int
    alone: str | None = None
    """The one learner to refit, if not all. Its interval lies within the headline's, so it tests
    coverage more harshly, at a fraction of the cost."""

    @property
    def name(self) -> str:
        return f"{self.truth}-{self.number}{'-alone' if self.alone else ''}"


@dataclass(frozen=True)
class Experiment:
    """What all replicates share. Only the outcomes change, so a worker encodes only once."""

    comparison: Comparison
    """In the main scenarios. An interval that spans a second specification only covers more."""
    truths: Truths
    choices: Choices
    retune_among: Shortlist | None
    audit: Audit
    partitions: Sequence[Partition] = ()

    def refit(self, learners: Iterable[str], events: Outcomes, *, seed: int) -> Predictions:
        choices = {learner: self.choices[learner] for learner in learners}
        if among := self.retune_among:
            choices = {name: self._retuned(name, among[name], events, seed) for name in choices}
        return cross_fit(self.comparison.sample, events, choices, seed=seed)

    def _retuned(
        self, learner: str, listed: list[Hyperparameters], events: Outcomes, seed: int
    ) -> dict[str, Hyperparameters]:
        sample = replace(self.comparison.sample.in_scenarios([]), events=events)
        candidates = {learner: listed}
        pairs = pairs_to_validate(sample, candidates)
        losses = {pair: validate_pair((sample, candidates, seed), pair) for pair in pairs}
        chosen = best_candidates(sample.block_names, candidates, losses)[learner]
        return {block: listed[number] for block, number in chosen.items()}


def replicates_wanted(settings: Settings) -> list[Replicate]:
    """Each truth gets its first replicate before any its second. Learners take turns alone."""
    learners, full = settings.learners, settings.full_replicates or settings.replicates
    truths = [*learners, *INDEPENDENT_TRUTHS]
    return [
        Replicate(
            truth, number, None if number < full else learners[(number + place) % len(learners)]
        )
        for number in range(settings.replicates)
        for place, truth in enumerate(truths)
    ]


def run_replicates(
    experiment: Experiment, finished: Container[str], settings: Settings
) -> Iterator[dict[str, pd.DataFrame]]:
    """Those still to do. Kedro saves each as it is yielded, so an interrupted run loses none."""
    to_do = [wanted for wanted in replicates_wanted(settings) if wanted.name not in finished]
    compute = Compute.of(settings)
    yield {}  # even with none to do, the dataset is then on record
    for replicate, records in compute.stream(run_replicate, experiment, to_do, label="Simulating"):
        yield {replicate.name: records}


def draw_outcomes(experiment: Experiment, replicate: Replicate) -> tuple[Truth, Outcomes]:
    """True means and outcomes drawn from them, with a column per world, `observed` first."""
    rng = rng_for(experiment.comparison.seed, "replicate", replicate.truth, replicate.number)
    true = experiment.truths.draw(replicate.truth, rng)
    return true, experiment.truths.outcomes(true.given, rng)


def run_replicate(experiment: Experiment, replicate: Replicate) -> pd.DataFrame:
    """A row per learner, world and estimator. A learner that fails gets a row with the reason.

    A learner that is refitted alone gives only the headline's rows.
    """
    if replicate.truth == SURROUNDING_DAYS and experiment.truths.following is None:
        return pd.DataFrame()
    true, outcomes = draw_outcomes(experiment, replicate)
    comparison, events = experiment.comparison, outcomes[:, 0]
    seed = seed_for(comparison.seed, replicate.truth, replicate.number)
    learners = [replicate.alone] if replicate.alone else list(experiment.choices)
    tester = None if replicate.number % SUBSETS_EVERY else learners[seed % len(learners)]
    predictions: Predictions = {}
    with suppress(Exception):  # each is then refitted alone, to find the one that fails
        predictions = experiment.refit(learners, events, seed=seed)
    fits, others = {}, list[dict[str, object]]()
    for learner in learners:
        try:
            if learner not in predictions:
                predictions |= experiment.refit([learner], events, seed=seed)
            if learner == tester:
                others += _test_subsets(experiment, predictions[learner], events, true.target)
            fits[learner] = comparison.recalibrate(predictions[learner], events)
        except (MemoryError, ImportError):
            raise  # the machine's fault, which must not be stored as the replicate's
        except Exception as error:  # any learner may be plugged in, and raise anything
            others.append({"learner": learner, "failure": f"{type(error).__name__}: {error}"})
    estimates, tables = comparison.estimates(fits, comparison.worlds), []
    if fits and not replicate.alone:
        targeted = comparison.with_effects(estimates.drop(columns="part"))
        fitted = {learner: predictions[learner] for learner in fits}
        tables.append(experiment.audit(targeted, fitted, true.given, outcomes))
    if len(fits) == len(learners):
        combined = comparison.with_effects(over_learners(estimates))
        tables.append(combined.assign(learner=HEADLINE, estimator=TARGETED))
    scored = [_with_errors(pd.concat(tables), comparison, true.target)] if tables else []
    records = pd.concat([*scored, pd.DataFrame(others)], ignore_index=True)
    return records.assign(truth=replicate.truth, replicate=replicate.number)


def _test_subsets(
    experiment: Experiment, predictions: pd.DataFrame, events: Outcomes, true: Floats
) -> Iterator[dict[str, object]]:
    """By partition and world, whether every level's sampling interval held its true ratio."""
    comparison = experiment.comparison
    for partition in (each for each in experiment.partitions if each.answered):
        known = [_known(comparison, true, rows) for rows in partition.members]
        found = targeted_levels(comparison, partition, [predictions], events)
        for world, own in found.groupby("scenario"):
            _, lower, upper = own[RATIO].to_numpy().T
            ratios = [each[world]["risk_ratio"] for each in known]
            named = {"question": partition.question, "name": partition.name, "world": world}
            covered = np.all((lower <= ratios) & (ratios <= upper))
            yield named | {"learner": SUBSETS, "covered": float(covered)}


def _known(
    comparison: Comparison, true: Floats, rows: Flags | bool = True
) -> dict[str, dict[str, float]]:
    """By world, the truth among these rows."""
    population = comparison.population(true[:, 0])
    observed, *others = (population.mean(rows * risks) for risks in population.risks(true).T)
    worlds = zip(comparison.worlds.items(), others, strict=True)
    return {w: point_estimate(observed, risk, is_warmer=warmer) for (w, warmer), risk in worlds}


def _with_errors(fits: pd.DataFrame, comparison: Comparison, true: Floats) -> pd.DataFrame:
    """Our error of log RR, the paper's (in which the observed rate cancels), and coverage."""
    known, names = _known(comparison, true), ["risk_ratio", "counterfactual_risk", "ate"]
    ratio, risk, ate = np.array([[known[w][name] for name in names] for w in fits["scenario"]]).T
    found, lower, upper, found_risk, found_ate = fits[[*RATIO, *names[1:]]].to_numpy(float).T
    with np.errstate(divide="ignore", invalid="ignore"):
        return fits.rename(columns={"scenario": "world"}).assign(
            true_risk_ratio=ratio,
            log_error=np.abs(np.log(found / ratio)),
            paper_error=np.abs(np.log(found_risk / risk)),
            ate_error=np.abs(found_ate - ate),
            covered=np.where(np.isnan(lower), np.nan, (lower <= ratio) & (ratio <= upper)),
            width=np.log(upper / lower),
        )
