"""Nested cross-validation over blocks, on one seeded list of candidates.

The list does not adapt to results, so the model that leaves out blocks i and j can validate
both: j for the choice that predicts i, and i for the choice that predicts j. A block's outcomes
therefore never influence the hyperparameters that predict it. Only neighbours are paired, and
the last block with the first, so the work grows with the blocks and not with their square.
"""

from collections.abc import Mapping

import numpy as np

from butfor.arrays import Floats
from butfor.learning.crossfit import score, trained_without
from butfor.learning.learner import Hyperparameters
from butfor.learning.parallel import Compute
from butfor.learning.registry import learner_named
from butfor.learning.sample import Sample
from butfor.seeds import seed_for

Shortlist = Mapping[str, list[Hyperparameters]]
Search = tuple[Sample, Shortlist, int]
Chosen = dict[str, dict[str, int]]
Pair = tuple[str, str]


def draw_candidates(learner: str, *, count: int, trees: int, seed: int) -> list[Hyperparameters]:
    """The learner's default, then Optuna's random draws. A longer list extends a shorter one."""
    method = learner_named(learner)
    default = method.default(trees)
    if count == 1:
        return [default]
    import optuna  # slow to load, and only now needed

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed_for(seed, learner)))
    drawn = [method.suggest(search.ask(), trees) for _ in range(count - 1)]
    return [default, *(candidate for candidate in drawn if candidate != default)]


def pairs_to_validate(sample: Sample, candidates: Shortlist) -> list[Pair]:
    if all(len(listed) == 1 for listed in candidates.values()):
        return []
    blocks = sample.block_names
    return [(min(pair), max(pair)) for pair in zip(blocks, [*blocks[1:], blocks[0]], strict=True)]


def validate_pair(search: Search, pair: Pair) -> dict[str, Floats]:
    """By learner, the summed log loss of each candidate (rows) on each block of the pair."""
    sample, candidates, seed = search
    losses: dict[str, Floats] = {
        learner: np.zeros((len(listed), 2)) for learner, listed in candidates.items()
    }
    scored = sample.blocks.isin(pair)
    if np.ptp(sample.events[~scored].astype(float)) == 0:
        return losses  # nothing to learn from, so this pair favours no candidate
    fit = trained_without(sample, sample.events, *pair, seed=seed)
    family = sample.family.subset(scored)
    events, is_second = sample.events[scored], sample.blocks[scored] == pair[1]
    for learner, listed in candidates.items():
        models = [fit(learner, candidate) for candidate in listed]
        for number, means in enumerate(score(sample, models, scored)[..., 0].astype(float)):
            losses[learner][number] = np.bincount(is_second, family.losses(events, means))
    return losses


def best_candidates(
    blocks: list[str], candidates: Shortlist, losses: Mapping[Pair, Mapping[str, Floats]]
) -> Chosen:
    """By learner and block, the candidate with the least log loss on the blocks paired with it."""
    chosen = {}
    for learner, listed in candidates.items():
        elsewhere = {block: np.zeros(len(listed)) for block in blocks}
        for (first, second), by_learner in losses.items():
            elsewhere[first] += by_learner[learner][:, 1]
            elsewhere[second] += by_learner[learner][:, 0]
        chosen[learner] = {block: int(loss.argmin()) for block, loss in elsewhere.items()}
    return chosen


def tune(
    sample: Sample, candidates: Shortlist, *, seed: int, compute: Compute, label: str
) -> Chosen:
    search = (sample.in_scenarios([]), candidates, seed)
    losses = compute.map(validate_pair, search, pairs_to_validate(sample, candidates), label=label)
    return best_candidates(sample.block_names, candidates, losses)
