"""How X is stored. Nothing here changes a number, since every sum is in double precision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from butfor.arrays import Floats, Integers

_CELLS_AT_ONCE = 100_000  # so that a piece stays in the processor's cache
_DOUBLE_CELLS = 5_000_000


@dataclass(frozen=True)
class Dense:
    """Arrays side by side, each in its own precision, so that a long table is never copied."""

    parts: tuple[NDArray[Any], ...]

    @property
    def width(self) -> int:
        return sum(part.shape[1] for part in self.parts)

    def times(self, coefficients: Floats) -> Floats:
        """X b, for one vector of coefficients or for several as columns."""
        product = np.zeros((len(self.parts[0]), *coefficients.shape[1:]))
        for rows, columns, piece in self._pieces():
            product[rows] += piece @ coefficients[columns]
        return product

    def sums(self, weights: Floats) -> Floats:
        """w' X, for one vector of weights or for several as rows."""
        total = np.zeros((*weights.shape[:-1], self.width))
        for rows, columns, piece in self._pieces():
            total[..., columns] += weights[..., rows] @ piece
        return total

    def information(self, weights: Floats) -> Floats:
        """X' W X."""
        total, roots = np.zeros((self.width, self.width)), np.sqrt(weights)[:, None]
        for rows in spans(len(weights), self.width):
            scaled = np.concatenate([part[rows] for part in self.parts], axis=1, dtype=float)
            scaled *= roots[rows]
            total += scaled.T @ scaled
        return total

    def subset(self, rows: Integers) -> "Matrix":
        return stored([part[rows] for part in self.parts])

    def _pieces(self) -> Iterator[tuple[slice, slice, Floats]]:
        first = 0
        for part in self.parts:
            columns = slice(first, first := first + part.shape[1])
            for rows in spans(*part.shape):
                yield rows, columns, part[rows].astype(float, copy=False)


@dataclass(frozen=True)
class PartlySparse:
    """A few full columns, then many that are mostly zero, such as a spline of time."""

    dense: Floats
    sparse: csr_array

    @property
    def width(self) -> int:
        return int(self.dense.shape[1] + self.sparse.shape[1])

    def times(self, coefficients: Floats) -> Floats:
        on_dense, on_sparse = np.split(coefficients, [self.dense.shape[1]])
        product: Floats = self.dense @ on_dense + self.sparse @ on_sparse
        return product

    def sums(self, weights: Floats) -> Floats:
        return np.concatenate([weights @ self.dense, (self.sparse.T @ weights.T).T], axis=-1)

    def information(self, weights: Floats) -> Floats:
        roots = np.sqrt(weights)
        dense, sparse = self.dense * roots[:, None], self.sparse.copy()
        sparse.data *= roots.repeat(np.diff(sparse.indptr))
        border = sparse.T @ dense
        return np.block([[dense.T @ dense, border.T], [border, (sparse.T @ sparse).toarray()]])

    def subset(self, rows: Integers) -> "Matrix":
        return PartlySparse(self.dense[rows], self.sparse[rows])


Matrix = Dense | PartlySparse


def stored(parts: Sequence[Any]) -> Matrix:
    """Arrays side by side, of which the last may be sparse. One array of doubles is fastest."""
    if issparse(parts[-1]):
        return PartlySparse(np.concatenate(parts[:-1], axis=1, dtype=float), parts[-1])
    if sum(part.size for part in parts) > _DOUBLE_CELLS:
        return Dense(tuple(parts))
    return Dense((np.concatenate(parts, axis=1, dtype=float),))


def spans(rows: int, width: int) -> list[slice]:
    size = max(256, _CELLS_AT_ONCE // (width or 1))
    return [slice(first, first + size) for first in range(0, rows, size)]
