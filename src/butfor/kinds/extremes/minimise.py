"""BFGS on many small problems at once. A loop over them would spend its time in Python."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from butfor.arrays import Flags, Floats, Integers

Objective = Callable[[Floats, Integers], tuple[Floats, Floats]]
"""From a point for each of some problems, and their numbers, to the losses and the gradients."""

MOST_STEPS = 150
STALLED_TOLERANCE = 1e-4  # where rounding hides any further gain
SHORTEST_STEP = 1e-9


@dataclass(frozen=True)
class Minima:
    points: Floats
    losses: Floats
    converged: Flags


def minimise(
    objective: Objective, starts: Floats, curvature: Floats, tolerance: float = 1e-9
) -> Minima:
    """`curvature` is a rough Hessian for each problem. An impossible point has infinite loss.

    A problem is solved once twice the loss that is still to be gained is below `tolerance`.
    Each pass tries one step for every unfinished problem: a step that gains is taken, and any
    other is shortened for the next pass. No problem's path depends on the others.
    """
    points = starts.copy()
    losses, gradients = objective(points, np.arange(len(points)))
    metric = np.linalg.inv(curvature)
    inverse, lengths = metric.copy(), np.ones(len(points))

    def left_to_gain(rows: Integers) -> Floats:
        return np.asarray(np.einsum("bi,bij,bj->b", gradients[rows], metric[rows], gradients[rows]))

    rows = feasible = np.flatnonzero(np.isfinite(losses))
    for _ in range(MOST_STEPS):
        rows = rows[(left_to_gain(rows) > tolerance) & (lengths[rows] > SHORTEST_STEP)]
        if not len(rows):
            break
        steps = -np.vecdot(inverse[rows], gradients[rows, None])
        steps *= (lengths[rows] / np.maximum(1, np.abs(steps).max(axis=1)))[:, None]
        new_losses, new_gradients = objective(points[rows] + steps, rows)
        gains = new_losses < losses[rows] + 1e-4 * np.vecdot(steps, gradients[rows])
        lengths[rows] = np.where(gains, np.minimum(1, 4 * lengths[rows]), lengths[rows] / 4)
        moved, steps, new_gradients = rows[gains], steps[gains], new_gradients[gains]
        inverse[moved] = _updated(inverse[moved], steps, new_gradients - gradients[moved])
        points[moved] += steps
        losses[moved], gradients[moved] = new_losses[gains], new_gradients
    converged = np.zeros(len(points), dtype=bool)
    converged[feasible] = left_to_gain(feasible) < STALLED_TOLERANCE
    return Minima(points, losses, converged)


def _updated(inverse: Floats, steps: Floats, changes: Floats) -> Floats:
    """The BFGS update, which is skipped where the loss curves the wrong way."""
    bend = np.vecdot(steps, changes)
    weight = 1 / np.where(bend > 1e-30, bend, np.inf)[:, None, None]
    away = np.eye(steps.shape[1]) - weight * steps[:, :, None] * changes[:, None, :]
    updated: Floats = away @ inverse @ away.mT + weight * steps[:, :, None] * steps[:, None, :]
    return updated
