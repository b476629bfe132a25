"""Curves that others fitted, for a place whose own records are too short or not out yet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline

from butfor.answers.interval import DRAWS
from butfor.errors import ButforError
from butfor.kinds.deaths.curves import Curve, Response
from butfor.kinds.deaths.series import Series, places_of
from butfor.kinds.deaths.settings import DeathsStudy
from butfor.kinds.deaths.specifications import PUBLISHED
from butfor.messages import about, refuse_cells, shown
from butfor.seeds import rng_for
from butfor.study.columns import clean_columns, standardised
from butfor.tables.files import existing
from butfor.tables.headers import column
from butfor.tables.reading import read_table
from butfor.tables.values import numbers

COLUMNS = ["temperature", "relative_risk", "lower", "upper"]
_SCORE = 1.96


def curve_files(study: DeathsStudy, root: Path) -> dict[str, Path]:
    return {study.curves.table: existing(study.curves.table, root)} if study.curves else {}


def read_curves(study: DeathsStudy, root: Path) -> pd.DataFrame | None:
    files = curve_files(study, root).values()
    return next((read_table(f, options=study.other_files, expect=COLUMNS) for f in files), None)


def clean_curves(table: pd.DataFrame, study: DeathsStudy) -> pd.DataFrame:
    """By `place`, with the temperature in degC."""
    with about("The table of `curves`"):
        table = table.reset_index(drop=True)
        found = pd.DataFrame(
            {n: numbers(column(table, n), advice="") for n in COLUMNS}, dtype=float
        )
        for _, values in found.items():
            refuse_cells(values, values.isna(), "is blank.")
        x, risk, lower, upper = (found[name] for name in COLUMNS)
        is_ordered = (lower > 0) & (lower <= risk) & (risk <= upper)
        refuse_cells(risk, ~is_ordered, "is not within its limits, which must be above zero.")
        found["place"] = places_of(clean_columns(table, study.places, study), study)
        refuse_cells(
            x,
            found.duplicated(["place", "temperature"]),
            "comes twice in one curve. Keep one age group, and name any places under `daily.by`.",
        )
        found["temperature"] = standardised(x, study.reading)
    return found.sort_values(["place", "temperature"], ignore_index=True)


def published_response(
    places: Sequence[Series], table: pd.DataFrame, study: DeathsStudy, seed: int
) -> Response:
    """Limits do not say how errors are related. All heat is taken to err as one, and all cold."""
    assert study.curves
    errors = np.vstack([np.zeros(DRAWS), rng_for(seed, "published").standard_normal((2, DRAWS))])
    curves, by_place = [], dict(list(table.groupby("place")))
    for series in places:
        if len(own := by_place.get(series.place, table[:0])) < 3:
            whose = f" for {shown(series.place)}" if series.place else ""
            raise ButforError(f"The table of `curves` has under 3 temperatures{whose}.")
        x, risk, lower, upper = own[COLUMNS].to_numpy().T
        if not x[0] <= np.median(series.temperature) <= x[-1] + 5:
            raise ButforError(
                f"A published curve runs from {x[0]:.0f} to {x[-1]:.0f} °C, far from the study's "
                "temperatures. Give it in the same units, and not by percentile."
            )
        error, is_heat = np.log(upper / lower) / 2 / _SCORE, x > x[risk.argmin()]
        basis = make_interp_spline(x, np.c_[np.log(risk), error * is_heat, error * ~is_heat], 1)
        hot = min(x[-1], float(np.percentile(series.temperature, 99)))
        curves.append(Curve(basis, np.array([1.0, 0, 0]), errors, x, (x[0], x[-1]), hot))
    is_expected = study.curves.deaths == "expected"
    specification = replace(PUBLISHED, deaths="expected") if is_expected else PUBLISHED
    return Response(
        places, {specification: curves}, study.side, pd.DataFrame(), np.zeros((1, DRAWS))
    )
