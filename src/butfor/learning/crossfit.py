"""Held-out probabilities: a row and its twins are scored by a model that never saw their block."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from butfor.arrays import Flags, Floats, Integers, Outcomes
from butfor.learning.families import EVENTS
from butfor.learning.learner import Hyperparameters, RateLearner, refuse_one_outcome
from butfor.learning.parallel import Compute
from butfor.learning.registry import learner_named
from butfor.learning.sample import Sample, stretched
from butfor.learning.thinning import Draw, thin
from butfor.seeds import rng_for, seed_for

# By learner, then by block.
Choices = Mapping[str, Mapping[str, Hyperparameters]]
_CELLS_AT_ONCE = 2_000_000


class Model(NamedTuple):
    learner: str
    fitted: Any
    offset: float = 0.0
    """To add to its log odds."""


class Fold:
    """The rows outside some blocks, prepared once for any learner's fits to these outcomes."""

    def __init__(self, sample: Sample, events: Outcomes, *held_out: str, seed: int) -> None:
        """`events` covers all rows; only the training rows are read."""
        self.scored: Flags = sample.blocks.isin(held_out)
        self._sample, self._events, self._seed = sample, events, seed_for(seed, *held_out)
        self._prepared: dict[Any, tuple[Any, Integers]] = {}
        refuse_one_outcome(events[~self.scored])

    def fit(self, learner: str, hyperparameters: Hyperparameters) -> Model:
        (prepared, rows), seed = self._prepare(learner), seed_for(self._seed, learner)
        family = self._sample.family.subset(rows)
        fitted = family.fit(learner, prepared, self._events[rows], hyperparameters, seed=seed)
        is_thinned = len(rows) < (~self.scored).sum()
        return Model(learner, fitted, self._level(learner, fitted) if is_thinned else 0.0)

    def _level(self, learner: str, fitted: Any) -> float:
        """What restores the training rows' total risk, by a second draw of them.

        A tree learns that the non-events which it saw are safe, and so overrates the others.
        """
        assert self._thinned
        rows, weights = self._thinned[1]
        risks = learner_named(learner).predict(fitted, self._sample.design.x[rows].astype(float))
        linear, events = EVENTS.link(risks), self._events[rows].sum()
        return float(
            brentq(lambda by: weights @ EVENTS.mean(linear + by) - events, -30, 30, xtol=1e-9)
        )

    def _prepare(self, name: str) -> tuple[Any, Integers]:
        learner, x = learner_named(name), self._sample.design.x
        # Learners on one library share what it prepares, unless each would set its own weights.
        kernel = type(learner).prepare if self._events.dtype == bool else name
        if kernel not in self._prepared:
            if isinstance(learner, RateLearner) and self._thinned:
                rows, weights = self._thinned[0]
                self._prepared[kernel] = learner.prepare(x[rows].astype(float), weights), rows
            else:
                rows = np.flatnonzero(~self.scored)
                self._prepared[kernel] = learner.prepare(x[rows].astype(float)), rows
        return self._prepared[kernel]

    @cached_property
    def _thinned(self) -> list[Draw]:
        if self._events.dtype != bool:
            return []
        rng = rng_for(self._seed, "thinning")
        return thin(self._sample.design.x, self._events, ~self.scored, rng)


def score(sample: Sample, models: list[Model], scored: Flags) -> Floats:
    """By model, scored row and scenario. Single precision halves the largest stored tables."""
    design, stretches, rows = sample.design, sample.stretches, np.flatnonzero(scored)
    scores = np.empty((len(models), len(rows), len(stretches)), np.float32)
    size = max(1, _CELLS_AT_ONCE // (len(stretches) * design.x.shape[1]))
    for first in range(0, len(rows), size):
        some = rows[first : first + size]
        twins, family = design.twins(some, stretches), sample.family.subset(some)
        for own, model in zip(scores, models, strict=True):
            means = family.predict(model.learner, model.fitted, twins).reshape(len(some), -1)
            if model.offset:
                means = family.mean(family.link(means) + model.offset)
            if (is_stretched := stretches != 1).any():
                linear = stretched(family.link(means.T).T, 1 / stretches)
                means[:, is_stretched] = family.mean(linear.T).T[:, is_stretched]
            own[first : first + size] = means
    return scores


def cross_fit(
    sample: Sample, events: Outcomes, choices: Choices, *, seed: int
) -> dict[str, pd.DataFrame]:
    """By learner, every row's probability, with a column for each scenario."""
    blocks = {b: _of_block((sample, events, [choices], seed), (0, b)) for b in sample.block_names}
    return _joined(sample, choices, blocks)


def cross_fit_each(
    sample: Sample, listed: Sequence[Choices], *, seed: int, compute: Compute, label: str
) -> Iterator[tuple[int, dict[str, pd.DataFrame]]]:
    """The same for each set of choices, as it is finished. A fold is a task for all learners."""
    tasks = list(product(range(len(listed)), sample.block_names))
    done, shared = defaultdict[int, dict[str, Floats]](dict), (sample, sample.events, listed, seed)
    for (n, block), scores in compute.stream(_of_block, shared, tasks, label=label):
        done[n][block] = scores
        if len(done[n]) == len(sample.block_names):
            yield n, _joined(sample, listed[n], done.pop(n))


def _of_block(
    shared: tuple[Sample, Outcomes, Sequence[Choices], int], task: tuple[int, str]
) -> Floats:
    (sample, events, listed, seed), (n, block) = shared, task
    fold = Fold(sample, events, block, seed=seed)
    models = [fold.fit(learner, by_block[block]) for learner, by_block in listed[n].items()]
    return score(sample, models, fold.scored)


def _joined(sample: Sample, choices: Choices, blocks: dict[str, Floats]) -> dict[str, pd.DataFrame]:
    shape = len(sample.predictors), len(sample.events)
    scores = {learner: np.empty(shape, np.float32) for learner in choices}
    for block in list(blocks):
        for own, of_block in zip(scores.values(), blocks.pop(block), strict=True):
            own[:, sample.blocks == block] = of_block.T
    return {learner: as_table(own.T, sample) for learner, own in scores.items()}


def as_table(scores: Floats, sample: Sample) -> pd.DataFrame:
    rows = pd.RangeIndex(len(scores), name="row")
    return pd.DataFrame(scores, rows, list(sample.predictors), copy=False)
