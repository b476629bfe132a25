"""Breiman's (2001) forest, from scikit-learn's trees.

The registry's forest is faster, but cannot say which rows a tree left out of its bag.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from butfor.arrays import Flags, Floats

# scikit-learn counts a node's distinct rows, and the paper's R package its bootstrap draws, so
# these regression trees have fewer leaves than the paper's.
REGRESSION = {"max_features": 1 / 3, "min_samples_split": 6}
# On outcomes of 0 and 1 squared error is Gini impurity, and a pure leaf's mean is its vote.
CLASSIFICATION = {"max_features": "sqrt", "min_samples_split": 2}


@dataclass(frozen=True)
class Forest:
    trees: list[Any]
    left_out: Flags
    """By tree and row."""
    x: Floats
    y: Floats

    def predict(self, x: Floats | pd.DataFrame) -> Floats:
        """Asks the trees directly: scikit-learn's checks on each would take most of the time."""
        rows = _matrix(x)
        total: Floats = np.sum([tree.predict(rows) for tree in self.trees], axis=0)
        return total.ravel() / len(self.trees)

    def out_of_bag(self) -> Floats:
        """Each row's mean prediction by the trees that left it out; mean(y) if none did."""
        by_tree = np.array([tree.predict(self.x).ravel() for tree in self.trees])
        means: Floats = np.ma.array(by_tree, mask=~self.left_out).mean(axis=0).filled(self.y.mean())
        return means

    def variance_explained(self) -> float:
        """1 - out-of-bag mean squared error / var(y)."""
        error, variance = np.mean((self.out_of_bag() - self.y) ** 2), self.y.var()
        return float(1 - error / variance) if variance else np.nan

    def importance(self, rng: np.random.Generator) -> Floats:
        """How much a tree's out-of-bag squared error grows, on average, as a column is shuffled.

        For a classifier that is the growth of its error rate.
        """
        columns = self.x.shape[1]
        growth = []
        for tree, left_out in zip(self.trees, self.left_out, strict=True):
            if left_out.any():
                x = self.x[left_out]
                copies = np.tile(x, (columns + 1, 1, 1))  # the last stays as it is
                copies[range(columns), :, range(columns)] = rng.permuted(x, axis=0).T
                predicted = tree.predict(copies.reshape(-1, columns)).reshape(columns + 1, -1)
                errors = np.mean((predicted - self.y[left_out]) ** 2, axis=1)
                growth.append(errors[:-1] - errors[-1])
        means: Floats = np.mean(growth, axis=0)
        return means


def grow(
    x: pd.DataFrame, y: Floats | Flags, *, trees: int, seed: int, weights: Floats | None = None
) -> Forest:
    """A classifier if `y` is boolean. `weights` are the rows' chances of being drawn."""
    shape = CLASSIFICATION if y.dtype == bool else REGRESSION
    rows, outcomes = _matrix(x), y.astype(float)
    model = RandomForestRegressor(trees, random_state=seed, **shape).fit(rows, outcomes, weights)
    left_out = np.ones((trees, len(y)), dtype=bool)
    for flags, drawn in zip(left_out, model.estimators_samples_, strict=True):
        flags[drawn] = False
    return Forest([estimator.tree_ for estimator in model.estimators_], left_out, rows, outcomes)


def _matrix(x: Floats | pd.DataFrame) -> Floats:
    return np.ascontiguousarray(x, dtype=np.float32)
