"""How X is stored. Nothing here changes a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array, issparse

from butfor.arrays import Floats, Integers
from butfor.learning.terms import Terms


class Matrix(Protocol):
    """All that the model asks of X."""

    @property
    def width(self) -> int: ...

    def times(self, coefficients: Floats, /) -> Floats:
        """X b, for one vector of coefficients or for several as columns."""

    def sums(self, weights: Floats, /) -> Floats:
        """w' X, for one vector of weights or for several as rows."""

    def information(self, weights: Floats, ridges: Floats, /) -> Floats:
        """X' W X, with the ridges added to its diagonal."""

    def subset(self, rows: Integers, /) -> "Matrix": ...

    def beside(self, *parts: Any) -> "Matrix": ...


def stored(parts: Sequence[Any]) -> Matrix:
    """Arrays side by side, of which the last may be sparse."""
    if issparse(parts[-1]):
        return PartlySparse(np.concatenate(parts[:-1], axis=1, dtype=float), parts[-1])
    return Terms(tuple(parts)).packed()


@dataclass(frozen=True)
class PartlySparse:
    """A few full columns, then many that are mostly zero, such as a spline of time."""

    dense: Floats
    sparse: csr_array
    after: int = 0
    """How many of the dense columns stand after the sparse ones."""

    @property
    def width(self) -> int:
        return int(self.dense.shape[1] + self.sparse.shape[1])

    @property
    def _order(self) -> Integers:
        """Where each column of X is, among the dense and then the sparse ones."""
        full = self.dense.shape[1]
        order: Integers = np.r_[: full - self.after, full : self.width, full - self.after : full]
        return order

    def times(self, coefficients: Floats) -> Floats:
        on_dense, on_sparse = np.split(coefficients[self._order.argsort()], [self.dense.shape[1]])
        product: Floats = self.dense @ on_dense + self.sparse @ on_sparse
        return product

    def sums(self, weights: Floats) -> Floats:
        both = weights @ self.dense, (self.sparse.T @ weights.T).T
        return np.concatenate(both, axis=-1)[..., self._order]

    def information(self, weights: Floats, ridges: Floats) -> Floats:
        roots = np.sqrt(weights)
        dense, sparse = self.dense * roots[:, None], self.sparse.copy()
        sparse.data *= roots.repeat(np.diff(sparse.indptr))
        border = sparse.T @ dense
        blocks = np.block([[dense.T @ dense, border.T], [border, (sparse.T @ sparse).toarray()]])
        information: Floats = blocks[np.ix_(self._order, self._order)] + np.diag(ridges)
        return information

    def subset(self, rows: Integers) -> "PartlySparse":
        return PartlySparse(self.dense[rows], self.sparse[rows], self.after)

    def beside(self, *parts: Any) -> "PartlySparse":
        dense = np.concatenate([self.dense, *parts], axis=1)
        return PartlySparse(dense, self.sparse, self.after + dense.shape[1] - self.dense.shape[1])
