"""Distribution shift, and calibration where each world goes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.climate.twins import OBSERVED
from butfor.climate.worlds import Worlds
from butfor.frames import Frames
from butfor.kinds.impacts import shift
from butfor.kinds.impacts.columns import CALIBRATION
from butfor.kinds.impacts.outside import outside_predictions
from butfor.kinds.impacts.training import Training
from butfor.learning.blocks import Folds
from butfor.learning.metrics import calibration_by
from butfor.learning.sample import Sample
from butfor.study.settings import Settings

TEMPERATURE_BINS = 8


@dataclass(frozen=True)
class Diagnostics:
    """The two tables on temperature are empty for a study that declares none."""

    shift: Annotated[pd.DataFrame, "world proxy_a_distance overlap outside_range outside_bulk"]
    block_calibration: Annotated[pd.DataFrame, CALIBRATION, "block"]
    temperature_calibration: Annotated[pd.DataFrame, CALIBRATION, "bin lower upper"]
    """By learner and bin of observed temperature; `lower` and `upper` are in degC."""
    temperature_shares: Annotated[pd.DataFrame, "bin world share"]
    """The share of each world's rows in each of those bins, whose outer two are open-ended."""


def diagnose_shift(
    worlds: Worlds,
    folds: Folds,
    training: Training,
    tables: Frames,
    propensity: pd.DataFrame,
    settings: Settings,
) -> Diagnostics:
    """`tables` has other people's predictions."""
    sample, outside = (
        Sample.of(worlds.twins, folds.cases),
        outside_predictions(tables, folds, settings),
    )
    held_out = dict(list(training.predictions[OBSERVED].groupby("learner", sort=False)))
    held_out |= {name: table[OBSERVED] for name, table in outside.items()}
    shifts = pd.DataFrame(
        {
            "world": world,
            **shift.separation(scores),
            "outside_range": shift.is_outside(sample, world, 0).mean(),
            "outside_bulk": shift.is_outside(sample, world, shift.BULK_TAIL).mean(),
        }
        for world, scores in propensity.groupby("world", sort=False)
    )
    by_block = _calibration(folds.cases["block"], sample, held_out)
    return Diagnostics(shifts, by_block, *_by_temperature(worlds.temperature, sample, held_out))


def _calibration(
    groups: pd.Series, sample: Sample, held_out: Mapping[str, pd.Series]
) -> pd.DataFrame:
    return pd.concat(
        [
            calibration_by(groups, sample.events, p.to_numpy(float)).assign(learner=learner)
            for learner, p in held_out.items()
        ],
        ignore_index=True,
    )


def _by_temperature(
    temperature: pd.DataFrame, sample: Sample, held_out: Mapping[str, pd.Series]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Bins hold about as many observed rows each; fewer are left where readings tie."""
    if OBSERVED not in temperature:
        return pd.DataFrame(columns=["learner", "bin"]), pd.DataFrame(columns=["world", "bin"])
    observed = temperature[OBSERVED]
    inner = np.arange(1, TEMPERATURE_BINS) / TEMPERATURE_BINS
    # Edges are readings, so no bin is empty. Rounding hides the noise of a change of units.
    edges = np.unique(observed.round(6).quantile(inner, interpolation="lower"))
    edges = edges[edges > round(observed.min(), 6)]
    bins = temperature.round(6).apply(lambda t: pd.Series(np.digitize(t, edges)).where(t.notna()))
    spans = observed.groupby(bins[OBSERVED].rename("bin")).agg(lower="min", upper="max")
    calibration = _calibration(bins[OBSERVED].rename("bin"), sample, held_out).join(spans, on="bin")
    shares = bins.apply(lambda column: column.value_counts(normalize=True)).reindex(spans.index)
    return calibration, shares.fillna(0).reset_index().melt(
        "bin", var_name="world", value_name="share"
    )
