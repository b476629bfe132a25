"""Held-out probabilities: a row and its twins are scored by a model that never saw their block."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Outcomes
from butfor.learning.fold import Fold, Model
from butfor.learning.learner import Hyperparameters
from butfor.learning.parallel import Compute
from butfor.learning.sample import Sample, stretched
from butfor.seeds import rng_for, seed_for

# By learner, then by block.
Choices = Mapping[str, Mapping[str, Hyperparameters]]
_CELLS_AT_ONCE = 2_000_000


def trained_without(
    sample: Sample, events: Outcomes, *held_out: str, seed: int
) -> Callable[[str, Hyperparameters], Model]:
    """What fits any learner to these outcomes, on the rows outside those blocks."""
    seed, training = seed_for(seed, *held_out), ~sample.blocks.isin(held_out)
    fold = Fold(sample.design.x, events, training, sample.family, rng_for(seed, "thinning"))
    return lambda learner, shape: fold.fit(learner, shape, seed_for(seed, learner))


def score(sample: Sample, models: list[Model], scored: Flags) -> Floats:
    """By model, scored row and scenario. Single precision halves the largest stored tables."""
    design, stretches, rows = sample.design, sample.stretches, np.flatnonzero(scored)
    scores = np.empty((len(models), len(rows), len(stretches)), np.float32)
    size = max(1, _CELLS_AT_ONCE // (len(stretches) * design.x.shape[1]))
    for first in range(0, len(rows), size):
        some = rows[first : first + size]
        twins, family = design.twins(some, stretches), sample.family.subset(some)
        for own, model in zip(scores, models, strict=True):
            means = model.predict(twins, family).reshape(len(some), -1)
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
    fit = trained_without(sample, events, block, seed=seed)
    models = [fit(learner, by_block[block]) for learner, by_block in listed[n].items()]
    return score(sample, models, sample.blocks == block)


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
