"""Short names for the arrays that pass between functions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Outcomes = NDArray[Any]  # flags for events; floats for counts and amounts
