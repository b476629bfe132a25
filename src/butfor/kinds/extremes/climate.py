"""The covariates of each year, and the worlds to compare with the event's."""

import datetime
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.climate.builtin import LAST_YEAR, human_warming
from butfor.climate.emissions import emissions_of, warming_by_emitter
from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.extremes.answers import Change
from butfor.kinds.extremes.sampling import SHORTEST_PART
from butfor.kinds.extremes.settings import ExtremesStudy, World
from butfor.messages import about, listed, shown
from butfor.tables.times import from_dates

WARMING = "warming"
FURTHER = "with "  # before a further covariate's name, which could be `year` or `value`
MOVE = FURTHER + "the move of "
MOST_RANGE = 12  # K: more than any global temperature moves, even in a model
_COLLINEAR = 0.99
# Global temperature jumps by about 0.12 K from year to year, and its 4-year mean by about 0.04.
_JUMPS, _NOISE_SHARE = 0.07, 0.02


@dataclass(frozen=True)
class Climate:
    covariates: Annotated[pd.DataFrame, "year warming"]
    """By `year`, each less its value in the event's year."""
    worlds: Annotated[pd.DataFrame, "world change is_local year"]
    """`world`, `change` from the event's `year`, and whether that `is_local` or global; and the
    change of any further covariate."""
    emitters: Annotated[pd.DataFrame, "world emitter warming timing"]
    """By `world` and `emitter`: its `warming` in K before the event, and the `timing` of that."""

    @property
    def year(self) -> int:
        return int(self.worlds["year"].iloc[0])

    @property
    def names(self) -> list[str]:
        return [name for name in self.covariates if name != "year"]

    @property
    def changes(self) -> dict[str, float]:
        return dict(zip(self.worlds["world"], self.worlds["change"], strict=True))

    def compared(self, *, with_doubt: bool = True) -> list[Change]:
        """Each world. Without the doubt, an emitter's warming is taken as known."""
        return [
            Change(
                row["world"],
                row["change"],
                row["is_local"],
                {n: row[name] for n, name in enumerate(self.names) if pd.notna(row.get(name))},
                with_doubt and row["world"] in self.emitters["world"].array,
            )
            for row in self.worlds.to_dict("records")
        ]

    def names_in(self, rows: pd.DataFrame) -> list[str]:
        """Without the moves that these rows do not span."""
        if not any(name.startswith(MOVE) for name in self.names):
            return self.names
        moves = rows.drop_duplicates("year").filter(like=MOVE)
        moves = moves.loc[:, (moves.nunique() > 1) & ~moves.T.duplicated()]
        if moves.size and (years := (moves == 0).all(axis=1).sum()) < SHORTEST_PART:
            raise ButforError(
                f"The station's `moves` leave {years} complete years at the event's site, and its "
                f"level needs {SHORTEST_PART}."
            )
        return [name for name in self.names if not name.startswith(MOVE) or name in moves]

    @property
    def published_changes(self) -> dict[str, float]:
        """Those that WWA's files can stand for: of a given warming, or of covariates alone."""
        plain = (each for each in self.compared() if not (each.others and each.warming))
        return {each.world: each.warming for each in plain if not each.is_doubtful}

    def joined(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows with the covariates of their `year`."""
        years, known = rows["year"].to_numpy(), self.covariates.set_index("year")
        values = known.reindex(years).to_numpy()
        for name, is_gap in zip(known, np.isnan(values).T, strict=True):
            if is_gap.any():
                raise ButforError(
                    f"{_called(name)} has a gap: it has no value for "
                    f"{listed(np.unique(years[is_gap]))}. Fill it in, or leave those years out "
                    "with `where`."
                )
        _refuse_unsmoothed(known[WARMING].reindex(np.arange(years.min(), years.max() + 1)))
        design = (values - values.mean(axis=0))[:, ~known.columns.str.startswith(MOVE)]
        sizes = np.linalg.norm(design, axis=0)
        if (sizes < 1e-9).any() or np.linalg.svdvals(design / sizes).min() ** 2 < 1 - _COLLINEAR:
            raise ButforError(
                "A covariate is constant over the record's years, or follows from the others, so "
                "its effect cannot be estimated."
            )
        return rows.assign(**dict(zip(known, values.T, strict=True)))


def _refuse_unsmoothed(warming: pd.Series) -> None:
    """Noise in a covariate flattens the trend by its share of the covariate's variance."""
    jumps = warming.diff().std()
    if jumps > _JUMPS and (share := jumps**2 / 2 / warming.var()) > _NOISE_SHARE:
        raise ButforError(
            f"The covariate jumps by {jumps:.2f} °C from year to year. That is weather, not "
            f"warming, and would flatten the trend by about {min(share, 1):.0%}. Give its mean "
            "over four years, or leave `covariate` out for the built-in warming."
        )


def climate_of(
    series: pd.DataFrame,
    given: Mapping[str, pd.Series],
    emissions: Frames,
    study: ExtremesStudy,
) -> Climate:
    """`given` holds the user's covariates, by column and then by year; `emissions`, by world."""
    complete = series.loc[series["complete"], "year"]
    year = study.event.year or int(complete.max() if len(complete) else series["year"].max())
    columns = {FURTHER + each.column: given[each.column] for each in study.covariates}
    years = range(min(series["year"].min(), year), max(series["year"].max(), year) + 1)
    warming = given[study.covariate.column] if study.covariate else built_in(years)
    emitters = _emitters(emissions, _event_day(series, year, study), year, study)
    table = pd.DataFrame({WARMING: warming, **columns})
    for first in sorted(_first_year_after(move, study) for move in study.moves):
        table[f"{MOVE}{first}"] = 1.0 * (table.index >= first)
    covariates = centred(table, year)
    worlds = [
        {
            "world": name,
            "change": _change(name, world, year, emitters),
            "is_local": world.warming is not None,
            **{FURTHER + key: value - given[key][year] for key, value in world.covariates.items()},
        }
        for name, world in study.worlds.items()
    ]
    return Climate(covariates, pd.DataFrame(worlds).assign(year=year), emitters)


def _first_year_after(move: int | datetime.date, study: ExtremesStudy) -> int:
    """The first whose season lies mostly after the move."""
    if isinstance(move, int):
        return move
    middle = (study.index.months[-1] - len(study.index.months) / 2) / 12
    return math.ceil(move.year + (move.timetuple().tm_yday - 1) / 365.25 - middle)


def _event_day(series: pd.DataFrame, year: int, study: ExtremesStudy) -> pd.Timestamp:
    """The first day of the event where the record dates it, and otherwise of its season."""
    ends = series.loc[(series["year"] == year) & (series["rank"] == 0), "date"].dropna()
    if study.event.is_its_years and len(ends):
        return ends.iloc[0] - pd.Timedelta(days=study.index.days - 1)
    return pd.Timestamp(study.index.bounds(year)[0][()])


def _emitters(tables: Frames, day: pd.Timestamp, year: int, study: ExtremesStudy) -> pd.DataFrame:
    when = from_dates(pd.Series([day])).assign(year=year)
    rows = []
    for world, emitter in study.emitters.items():
        with about(f"worlds.{world}"):
            emissions = emissions_of(emitter, tables.get(world))
            warmings = warming_by_emitter(emissions, when).iloc[0].sort_values(ascending=False)
            if not warmings.sum() > 0:
                raise ButforError(f"None of its emissions came before {day:%Y-%m-%d}.")
        timing = emissions.timing
        if emissions.is_dated:
            timing += f" Those before {day:%Y-%m-%d} count."
        rows += [(world, name, warming, timing) for name, warming in warmings.items()]
    return pd.DataFrame(rows, columns=["world", "emitter", "warming", "timing"])


def built_in(years: range) -> pd.Series:
    if years[-1] > LAST_YEAR:
        raise ButforError(
            f"The built-in warming ends in {LAST_YEAR}, but the study runs to {years[-1]}. Give a "
            "`covariate`, or leave the later years out with `where`."
        )
    every = range(min(years[0], 1850), LAST_YEAR + 1)
    return pd.Series(human_warming(every), index=every)


def centred(covariates: pd.DataFrame, year: int) -> pd.DataFrame:
    origin = covariates.reindex([year]).iloc[0]
    for name in origin.index[origin.isna()]:
        raise ButforError(
            f"{_called(name)} has a gap: it has no value for the event's year, {year}."
        )
    if (span := np.ptp(covariates[WARMING].dropna())) > MOST_RANGE:
        raise ButforError(
            f"The covariate spans {shown(span)}, so it is not a global temperature in K, which the "
            "worlds are measured in. List any other covariate under `covariates`."
        )
    return (covariates - origin).sort_index().rename_axis("year").reset_index()


def _change(name: str, world: World, year: int, emitters: pd.DataFrame) -> float:
    if world.emitter:
        return -float(emitters.loc[emitters["world"] == name, "warming"].sum())
    change = world.global_change if world.warming is None else world.warming
    if change is None and world.covariates and world.global_warming is None:
        return 0
    if change is None:
        change = (world.global_warming or 0) - float(human_warming(year))
    if abs(change) < 0.01 and not world.covariates:
        raise ButforError(f"worlds.{name} is as warm as {year}, so there is nothing to compare.")
    return change


def _called(name: str) -> str:
    return "The covariate" + ("" if name == WARMING else f" {shown(name.removeprefix(FURTHER))}")
