"""LightGBM's trees, scored for many rows at once by ruling leaves out.

A tree's leaves are the bits of one integer. Each split rules out those on the side that a row does
not take, and one is left. So a column's value gives a mask for every tree by one look-up, and no
row walks down a tree (after Lucchese et al. 2015). That is several times as fast as walking.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from butfor.arrays import Floats, Integers

MOST_LEAVES = 64
_ROWS_AT_ONCE = 512
_SHARED_ROWS = 512  # columns of few cuts, such as flags, share a table of up to so many rows

Masks = NDArray[np.unsignedinteger[Any]]


class Leaves:
    def __init__(self, model: str, leaves: Integers) -> None:
        self._is_forest, self._is_binary = "\naverage_output" in model, "=binary" in model
        self._values = np.zeros((len(leaves), leaves.max()))
        self._values[np.arange(leaves.max()) < leaves[:, None]] = _field(model, "leaf_value", float)
        self._tables = list(_tables(model, leaves))

    def predict(self, x: Floats) -> Floats:
        sums, (trees, most) = np.empty(len(x)), self._values.shape
        (masks, lines), *others = [(masks, _lines(x, cuts)) for masks, cuts in self._tables]
        for first in range(0, len(x), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            left = masks.take(lines[rows], axis=0)
            for their_masks, their_lines in others:
                left &= their_masks.take(their_lines[rows], axis=0)
            leaves = most * np.arange(trees) + np.bitwise_count(left - 1)
            sums[rows] = self._values.take(leaves).sum(axis=1)
        return sums / trees if self._is_forest else (expit if self._is_binary else np.exp)(sums)


def leaves_of(model: str) -> Leaves | None:
    """From a model's text, unless a tree has too many."""
    leaves = _field(model, "num_leaves", int)
    return Leaves(model, leaves) if leaves.max() <= MOST_LEAVES else None


def _lines(x: Floats, cuts_by_column: dict[int, Floats]) -> Integers:
    """The line of a table that each row takes."""
    lines = np.zeros(len(x), int)
    for column, cuts in cuts_by_column.items():
        lines *= len(cuts) + 1
        lines += x[:, column] > cuts[0] if len(cuts) == 1 else cuts.searchsorted(x[:, column])
    return lines


def _tables(model: str, leaves: Integers) -> Iterator[tuple[Masks, dict[int, Floats]]]:
    """Masks with a column for each tree, and the cuts that lead to their lines."""
    is_split = np.arange(leaves.max() - 1) < leaves[:, None] - 1
    (tree, _), (left, right) = np.nonzero(is_split), _sides(model, is_split)
    columns, thresholds = _field(model, "split_feature", int), _field(model, "threshold", float)
    whole = np.array([[2 ** int(count) - 1 for count in leaves]], left.dtype)
    shared, shared_cuts = whole, dict[int, Floats]()
    for column in np.unique(columns):
        own = columns == column
        cuts, cut = np.unique(thresholds[own], return_inverse=True)
        above, below = np.repeat(whole[None], 2, axis=0).repeat(len(cuts) + 1, axis=1)
        np.bitwise_and.at(above, (cut + 1, tree[own]), ~left[own])
        np.bitwise_and.at(below, (cut, tree[own]), ~right[own])
        masks = np.bitwise_and.accumulate(above) & np.bitwise_and.accumulate(below[::-1])[::-1]
        if len(shared) * len(masks) > _SHARED_ROWS:
            yield shared, shared_cuts
            shared, shared_cuts = whole, {}
        shared = (shared[:, None] & masks).reshape(-1, len(leaves))
        shared_cuts[column] = cuts
    yield shared, shared_cuts


def _sides(model: str, is_split: NDArray[np.bool_]) -> Masks:
    """For each split, the leaves to its left and those to its right."""
    trees, splits = is_split.shape
    children = np.zeros((2, trees, splits), int)
    children[:, is_split] = [_field(model, f"{side}_child", int) for side in ("left", "right")]
    # A child is a later split, or leaf k written as -1 - k, which indexes this from its end.
    under = np.zeros((trees, 2 * splits + 1), np.min_scalar_type(2 ** (splits + 1) - 1))
    under[:, splits:] = np.array([2**leaf for leaf in reversed(range(splits + 1))], under.dtype)
    for split in reversed(range(splits)):
        under[:, split] = np.bitwise_or(*under[np.arange(trees), children[:, :, split]])
    sides: Masks = under[np.arange(trees)[:, None], children][:, is_split]
    return sides


def _field(model: str, name: str, kind: type) -> NDArray[Any]:
    """Of all the trees, one after another."""
    return np.array(" ".join(re.findall(f"\n{name}=(.*)", model)).split(), kind)
