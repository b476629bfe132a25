"""Dead fuel moisture, in percent of dry weight."""

import numpy as np
import pandas as pd

_DRIEST = 1.0


def equilibrium_moisture(temperature: pd.Series, relative: pd.Series) -> pd.Series:
    """The mean of the drying and wetting equilibria, from degC and percent.

    Ed = 0.942 H^0.679 + 0.000499 exp(0.1 H) + c and Ew = 0.618 H^0.753 + 0.000454 exp(0.1 H) + c,
    with c = 0.18 (21.1 - T) (1 - exp(-0.115 H)). The first constant is Van Wagner's (1987);
    WRF-SFIRE has two of its digits swapped.
    """
    humidity = relative.clip(0, 100)
    cold = 0.18 * (21.1 - temperature) * (1 - np.exp(-0.115 * humidity))
    drying = 0.942 * humidity**0.679 + 0.000499 * np.exp(0.1 * humidity) + cold
    wetting = 0.618 * humidity**0.753 + 0.000454 * np.exp(0.1 * humidity) + cold
    return (drying + wetting) / 2


def shifted_moisture(recorded: pd.Series, change: pd.Series) -> pd.Series:
    """The recorded moisture plus the change in its equilibrium, never drying below 1%."""
    return np.maximum(recorded + change, recorded.clip(upper=_DRIEST))
