"""The warming that named emitters caused, which is proportional to their cumulative CO2."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from butfor.answers.interval import DRAWS, even_chances
from butfor.arrays import Floats
from butfor.climate.builtin import LAST_ASSESSED_YEAR, Pattern, human_warming
from butfor.errors import ButforError
from butfor.messages import about, listed, nearest, refuse_cells, shown
from butfor.study.emitters import USUAL_COLUMNS, Emitter
from butfor.tables.headers import column, has_column, header_words
from butfor.tables.times import read_times
from butfor.tables.units import CarbonDioxide
from butfor.tables.values import labels, numbers, refuse_fill_values, texts

KELVIN_PER_GT = 0.45e-3
# The IPCC's likely range, 0.27 to 0.63, is read as the middle 66% of a normal distribution.
RESPONSE_ERROR = (0.63 / 0.45 - 1) / float(ndtri(0.83))
"""The standard error of `KELVIN_PER_GT`, as a share of it."""
UNNAMED = "the emitter"

RANGE_SCORE = float(ndtri(0.95))  # of a range from the 5th to the 95th percentile
_TOTALS = r"(grand |sub-?)?totals?|sum|all( emitters)?|world|global( total)?"
_EQUIVALENTS = r"co[2₂]_?e(q[a-z]*)?(_|$|\d)|equiv|ghg|greenhouse|kyoto|gwp|methane|ch4|nitrous|n2o"
RESPONSE_CITATION = (
    "Each 1,000 Gt of CO₂ warms the globe by 0.45 °C, with a likely range of 0.27 to 0.63 (IPCC "
    "AR6 WGI, Summary for Policymakers, D.1.1). Other gases and aerosols are not counted."
)


@dataclass(frozen=True)
class Emissions:
    cumulative: pd.DataFrame
    """Gt of CO2 so far: a column for each emitter, by time in years, to be interpolated."""
    is_dated: bool
    """Otherwise it is a bare total, which goes by whole years as the built-in warming does."""
    timing: str

    @property
    def citation(self) -> str:
        return f"{RESPONSE_CITATION} {self.timing}"


def response_multiples(rng: np.random.Generator, draws: int = DRAWS) -> Floats:
    """Draws of the warming that CO2 causes, as multiples of `KELVIN_PER_GT`. None is negative."""
    chances, negative = even_chances(rng, draws), ndtr(-1 / RESPONSE_ERROR)
    return np.asarray(1 + RESPONSE_ERROR * ndtri(negative + (1 - negative) * chances))


def emissions_of(emitter: Emitter, table: pd.DataFrame | None = None) -> Emissions:
    """`table` is the emitter's own, as it was read."""
    if emitter.gt_co2:
        return _spread(emitter.gt_co2, emitter.until or LAST_ASSESSED_YEAR)
    if table is None:
        raise ButforError("Its emissions come from a table, but none was given.")
    with about(str(emitter.table)):
        yearly = _yearly(table.reset_index(drop=True), emitter)
        first, last = yearly.index.min(), yearly.index.max()
        cumulative = yearly.reindex(range(first - 1, last + 1)).fillna(0).cumsum()
        _refuse_impossible(cumulative)
    timing = (
        f"The emissions of {first} to {last} are from {emitter.table}. Each year's are spread "
        "evenly over it, and a year without a row has none."
    )
    return Emissions(cumulative.set_axis(cumulative.index + 1), True, timing)


def emitted_warming(emissions: Emissions, when: pd.DataFrame) -> pd.Series:
    """The K of global warming that all the emitters together had caused by each row's time.

    `when` has a `year`. Without a `date` or else a `month`, the middle of the year stands in.
    """
    total = emissions.cumulative.sum(axis=1)
    emitted = np.interp(_times(emissions, when), total.index, total)
    return pd.Series(KELVIN_PER_GT * emitted, when.index)


def warming_by_emitter(emissions: Emissions, when: pd.DataFrame) -> pd.DataFrame:
    """The same, with a column for each emitter. They add up to the whole."""
    times, by_emitter = _times(emissions, when), emissions.cumulative.items()
    emitted = {name: np.interp(times, own.index, own) for name, own in by_emitter}
    return KELVIN_PER_GT * pd.DataFrame(emitted, when.index)


def warmings_without(
    emissions: Emissions, cases: pd.DataFrame, pattern: Pattern
) -> dict[str, pd.Series]:
    """Each row's local change in K without the emitters: `central`, `low` (5%) and `high` (95%).

    The range joins, in quadrature, the response to CO2 and the climate models' spread.
    """
    per_degree = cases["month"].map(pattern.by_month).astype(float)
    central = -per_degree * emitted_warming(emissions, cases)
    by_response = RANGE_SCORE * RESPONSE_ERROR
    low, high = np.hypot(by_response, np.expm1(np.array([-1, 1]) * RANGE_SCORE * pattern.spread))
    return {"central": central, "low": central * max(1 - low, 0), "high": central * (1 + high)}


def _spread(total: float, until: int) -> Emissions:
    years = np.arange(1850, until + 1)
    so_far = np.maximum(human_warming(years), 0) / human_warming(until)
    timing = (
        f"The {total:,g} Gt are taken to have built up in step with human-induced warming until "
        f"{until}, so that an earlier year has only its part of them."
    )
    cumulative = pd.DataFrame({UNNAMED: total * so_far}, years)
    return Emissions(cumulative, False, timing)


def _times(emissions: Emissions, when: pd.DataFrame) -> Floats:
    times = when["year"].astype(float)
    if emissions.is_dated:
        times += ((when["month"].astype(float) - 0.5) / 12).fillna(0.5) if "month" in when else 0.5
        if "date" in when:
            day = when["date"].dt
            times = (day.year + (day.day_of_year - 1) / (365 + day.is_leap_year)).fillna(times)
    return np.asarray(times, dtype=float)


def _yearly(table: pd.DataFrame, emitter: Emitter) -> pd.DataFrame:
    """Gt of CO2 by year, with a column for each emitter."""
    names = _names(table, emitter)
    table = table.loc[names.index]
    written = column(table, emitter.year or "year")
    years = read_times(written)["year"]
    refuse_cells(written, ~years.between(1700, 2200).fillna(False), "is not a year of emissions.")
    parts = [labels(column(table, name)) for name in emitter.add_over]
    for part in parts:
        _refuse_totals(part, "Remove such rows.")
    refuse_cells(
        written,
        pd.concat([names, years, *parts], axis=1, ignore_index=True).duplicated(),
        "is a second row for one emitter and year. Name the column of emitters under `by`, and "
        "any that parts a year's emissions, such as the fuel, under `add_over`.",
    )
    return _gigatonnes(table, emitter).groupby([years.astype(int), names]).sum().unstack()


def _names(table: pd.DataFrame, emitter: Emitter) -> pd.Series:
    """The emitter of each row that counts, in the first of its spellings."""
    if not (emitter.by or emitter.only or has_column(table, "emitter")):
        return pd.Series(UNNAMED, table.index)
    written = texts(column(table, emitter.by or "emitter"))
    refuse_cells(written, written.isna(), "names no emitter.")
    keys = labels(written)
    names = written.groupby(keys).transform("first")
    if emitter.only:
        wanted = labels(pd.Series(emitter.only))
        for name in np.array(emitter.only)[~wanted.isin(keys)]:
            raise ButforError(f"There is no emitter {shown(name)}. {nearest(name, names.unique())}")
        names = names[keys.isin(wanted)]
    _refuse_totals(names, "Remove such rows, or list the emitters under `only`.")
    return names


def _refuse_totals(names: pd.Series, advice: str) -> None:
    if names.nunique() > 1:
        is_total = names.str.fullmatch(_TOTALS, case=False)
        refuse_cells(names, is_total, f"would count the other rows twice. {advice}")


def _gigatonnes(table: pd.DataFrame, emitter: Emitter) -> pd.Series:
    usual = [CarbonDioxide(column=name, units=units) for name, units in USUAL_COLUMNS.items()]
    reading = emitter.emissions or next((r for r in usual if has_column(table, r.column)), None)
    if not reading:
        raise ButforError(
            f"It has no column `gt_co2` or `mt_co2`, but has {listed(table.columns)}. Name one, as "
            "in `emissions: {column: co2, units: MtCO2}`."
        )
    return sum(_amounts(column(table, name)) for name in reading.columns) * reading.unit.size


def _amounts(cells: pd.Series) -> pd.Series:
    if re.search(_EQUIVALENTS, header_words(cells.name)):
        raise ButforError(
            f"Column {shown(cells.name)} holds other gases, or CO₂ equivalents. Methane's warming "
            "fades, so it does not add up as CO₂'s does. List the columns of CO₂ alone, as in "
            "`emissions: {column: [product, flaring], units: MtCO2}`, which are added."
        )
    amounts = numbers(cells, advice="").astype("float64")
    refuse_cells(amounts, amounts.isna(), "is no amount. Write 0, or remove the row.")
    refuse_fill_values(amounts.clip(upper=0))  # 999.9 Mt could well be real
    return amounts


def _refuse_impossible(cumulative: pd.DataFrame) -> None:
    if not 0 < (total := cumulative.iloc[-1].sum()) <= CarbonDioxide.bounds[1]:
        raise ButforError(
            f"Its emissions add up to {total:,.0f} Gt of CO₂, where all of humanity's are under "
            "3,000. Check the units, and that each row is one year's amount, not a running total."
        )
    if len(sinks := cumulative.columns[cumulative.min() < 0]):
        raise ButforError(f"The emissions of {listed(sinks)} add up to less than nothing.")
