"""Undoing the rounding of readings, by which a classifier could tell a world from its twin."""

import numpy as np
import pandas as pd

from butfor.tables.units import Reading, RelativeHumidity, Temperature

# Coarsest first. 5/9 and 1/18 are a whole degF and its tenth.
_TEMPERATURE_STEPS = (1, 5 / 9, 0.5, 0.2, 0.1, 1 / 18, 0.01)
_OTHER_STEPS = (5, 1, 0.5, 0.1, 0.05, 0.01, 0.001)
_WEAKEST_GRID = 0.03


def grid_strength(values: pd.Series, step: float) -> float:
    """|mean exp(2 pi i x / step)|: about the share of values on a grid, wherever it starts."""
    return float(np.abs(np.exp(2j * np.pi * values.dropna().to_numpy() / step).mean()))


def unround(values: pd.Series, reading: Reading, rng: np.random.Generator) -> pd.Series:
    """Spread readings uniformly over each step at which they heap, until no grid shows.

    All rows are spread alike. Sparing the finer readings of a table of mixed precision would
    leave their own grid behind, with holes where they happened to be whole.
    """
    # Smooth values pass 3.5 / sqrt(n) with probability exp(-3.5^2), or 5 in a million.
    threshold = np.clip(3.5 / np.sqrt(values.count()), _WEAKEST_GRID, 0.9)
    is_temperature = isinstance(reading, Temperature)
    widest = values.std() * (1 if is_temperature else 0.5)  # a narrow hump is not a grid
    spread = values
    for step in _TEMPERATURE_STEPS if is_temperature else _OTHER_STEPS:
        if step <= widest and grid_strength(spread, step) > threshold:
            spread = spread + rng.uniform(-step / 2, step / 2, len(values))
    # Reflect at the physical bounds; clipping would make a new heap.
    if not is_temperature:
        spread = spread.abs()
    if type(reading) is RelativeHumidity:
        ceiling = max(100.0, values.max())
        spread = ceiling - (ceiling - spread).abs()
    return spread
