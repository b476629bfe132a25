"""Wrong units and years that no single value gives away. Values come in their standard unit."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.messages import refuse_cells, shown
from butfor.study.hazards import names_warmth
from butfor.tables.headers import UNIT_WORDS, stated_units
from butfor.tables.units import Reading, Temperature

_FEWEST_ROWS = 10
# In degC: for the top tenth of any table, the median of fires, and the top twentieth of fires.
_HOTTEST_WEATHER, _HOTTEST_FIRE_WEATHER, _COLDEST_FIRE_WEATHER = 53.0, 42.0, 5.0
_LARGEST_STEP = 20.0  # K; years of real weather differ by less
_LARGEST_FACTOR = 6.0  # units differ by ten or more
_LONGEST_PAUSE = 50  # years between one record and the next
_FEWEST_YEARS_APART = 10  # so many are a period of their own, such as a model's future


def refuse_other_header(reading: Reading) -> None:
    """Where the values are possible in either unit, as a winter's are, the header may still say."""
    declared = reading.units.split()[-1]  # without its factor
    # FLUXNET's TA_F is a temperature whose gaps were filled, in degC.
    if re.search(r"_[cf]$", reading.column.casefold()) and not names_warmth(reading.column):
        return
    for stated in stated_units(reading.column):
        if stated in reading.known_units and declared in UNIT_WORDS and declared != stated:
            raise ButforError(
                f"Column {shown(reading.column)} is declared in {reading.units}, but its name says "
                f"{stated}. Correct `units` or, if the name is wrong, rename the column."
            )


def refuse_other_scale(
    values: pd.Series, reading: Reading, blocks: Mapping[str, pd.Series], *, of_fires: bool
) -> None:
    """Cold degF are possible degC, and any degC are possible degF, but not row after row."""
    parts = {"": values.dropna()} | {
        f" in the {kind} {name}": part
        for kind, block in blocks.items()
        for name, part in values.dropna().groupby(block)
        if len(part) >= _FEWEST_ROWS
    }
    for where, part in parts.items():
        median, warm, warmest = part.quantile([0.5, 0.9, 0.95])
        if of_fires and median > _HOTTEST_FIRE_WEATHER:
            effect = f"half of the fires{where} above {median:.0f}"
        elif warm > _HOTTEST_WEATHER:
            effect = f"a tenth of the rows{where} above {warm:.0f}"
        elif of_fires and reading.unit.size < 1 and warmest < _COLDEST_FIRE_WEATHER:
            effect = f"95% of the fires{where} below {warmest:.0f}"
        else:
            continue
        raise ButforError(
            f"Column {shown(values.name)} is declared in {reading.units}, which would put {effect} "
            "degC. Check `units`."
        )


def refuse_changed_unit(values: pd.Series, reading: Reading, times: pd.DataFrame) -> None:
    """Refuse a year that lies further from the others, month for month, than weather can."""
    is_temperature = isinstance(reading, Temperature)
    level = values if is_temperature else np.log(values.where(values > 0))
    departure = level - level.groupby(times["month"].fillna(0)).transform("median")
    by_year = departure.groupby(times["year"])
    steps = by_year.median()[by_year.count() >= _FEWEST_ROWS]
    if steps.max() - steps.min() > (_LARGEST_STEP if is_temperature else np.log(_LARGEST_FACTOR)):
        low, high = (
            f"{values[times['year'].isin([year])].median():.3g} in {year}"
            for year in (steps.idxmin(), steps.idxmax())
        )
        raise ButforError(
            f"Column {shown(values.name)} seems to change its unit: read as {reading.units}, its "
            f"median is {low} and {high}. Give the whole column in one unit."
        )


def refuse_stray_years(years: pd.Series) -> None:
    """Refuse a typo or a placeholder: a year in the future or long ago, apart from the rest."""
    counts = years.value_counts().sort_index()
    known = counts.index.to_series().astype(int)
    pause = known.diff()
    period = ((pause > _LONGEST_PAUSE) | ((pause > 1) & (known > date.today().year))).cumsum()
    if period.any():
        main = counts.groupby(period).sum().idxmax()
        is_stray = (period != main) & (period.map(period.value_counts()) < _FEWEST_YEARS_APART)
        refuse_cells(
            years,
            years.isin(known[is_stray]),
            f"lies far from the table's other years, {known[~is_stray].min()} to "
            f"{known[~is_stray].max()}. Correct it, or leave it out with `where`.",
        )
