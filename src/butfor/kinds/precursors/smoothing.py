"""Cleveland's lowess, without its robustness steps."""

import numpy as np

from butfor.arrays import Floats


def lowess(x: Floats, y: Floats, *, share: float) -> Floats:
    """At each x, a line through the nearest `share` of the points, weighted by (1 - d^3)^3."""
    distances = np.abs(x - x[:, None])
    reach = np.sort(distances, axis=1)[:, int(share * len(x)) - 1]
    weights = (1 - np.minimum(distances / reach[:, None], 1) ** 3) ** 3
    lines = [np.polyfit(x - at, y, 1, w=np.sqrt(w)) for at, w in zip(x, weights, strict=True)]
    return np.array(lines)[:, 1]
