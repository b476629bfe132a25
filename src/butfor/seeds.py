"""Randomness that follows from the study's seed and a task's identity, never from its order."""

import hashlib

import numpy as np


def seed_for(seed: int, *identity: object) -> int:
    """A seed that fits the signed 32-bit integer which the learners' libraries take."""
    text = "/".join(map(str, (seed, *identity)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1


def rng_for(seed: int, *identity: object) -> np.random.Generator:
    return np.random.default_rng(seed_for(seed, *identity))
