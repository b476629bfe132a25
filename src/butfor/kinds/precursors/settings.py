"""A study file for a daily panel of places."""

from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Annotated, ClassVar, Self

import pandas as pd
from pydantic import BeforeValidator, Field, field_validator, model_validator

from butfor.kinds.precursors.design import Design, Season, Shift, placebo_dates
from butfor.messages import nearest, shown
from butfor.schema import Name, Number, Schema, Texts, as_list
from butfor.sources.panel_source import PanelSource
from butfor.sources.panels import panel_files, read_panel
from butfor.study.run import DEFAULT_LEARNERS, Cited, Learners, RunSettings, Sizes
from butfor.tables.headers import header_key
from butfor.tables.units import Temperature

TRY_SYNTHETIC = "To try synthetic data instead: kedro run --env synthetic --pipeline heatwave"

Month = Annotated[int, Field(ge=1, le=12)]
Lead = Annotated[int, Field(ge=1, le=60)]
Share = Annotated[Number, Field(gt=0, lt=1)]


class Replication(Schema):
    """A second heat wave. Whatever it leaves out is as for the first."""

    ends: date
    """The second heat wave's last day."""
    faux: dict[Name, Shift] | None = None
    """Its own faux heat waves, if they differ."""
    panel: PanelSource | None = None
    """Its own panel, if it lies in another region."""


class HeatwaveStudy(Cited):
    """A panel, the heat wave in it, and what may have announced it."""

    panel: PanelSource
    """The daily values at each place. Give one of its formats, or none in Python."""
    temperature: Temperature
    """The variable that defines a heat wave."""
    predictors: Annotated[Texts, Field(min_length=1)]
    """The variables that may announce it."""
    design: Design
    """The dates of the real heat wave, and of those that it is compared with."""
    select: Annotated[int, Field(ge=1)] | Annotated[Texts, Field(min_length=1)] = 3
    """How many predictors the ideal types choose, or their names."""
    season: Annotated[list[Month], BeforeValidator(as_list), Field(max_length=6)] = []
    """Up to six consecutive months, as `[12, 1, 2]`; by default three, about the heat wave."""
    percentile: Number = Field(default=95, ge=50, lt=100)
    """The percentile of the season's spells above which one counts as a heat wave."""
    population_rate: Share | None = None
    """The real share of heat-wave days; by default this heat wave's share of its month."""
    replication: Replication | None = None
    """A second heat wave on which to repeat the analysis."""

    @field_validator("season")
    @classmethod
    def _consecutive(cls, months: list[int]) -> list[int]:
        if any(later != month % 12 + 1 for month, later in pairwise(months)):
            raise ValueError("must be consecutive months in order, as [6, 7, 8] or [12, 1, 2].")
        return months

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        keys = [header_key(name) for name in self.variables]
        if keys[0] in keys[1:]:
            raise ValueError(
                f"{shown(self.temperature.column)} defines the heat wave, so it cannot be among "
                "the `predictors`."
            )
        if len(set(keys)) < len(keys) or {"place", "date"} & set(keys):
            raise ValueError("`predictors` names a column twice, or names `place` or `date`.")
        for name in self.named:
            if name not in self.predictors:
                raise ValueError(f"`select` names {shown(name)}. {nearest(name, self.predictors)}")
        if self.design.ends.month not in self.hot_season.months:
            raise ValueError(f"the heat wave ends on {self.design.ends}, outside `season`.")
        second = self.second_design
        if second and not self.second_panel:
            apart = abs((second.ends - self.design.ends).days)
            if apart < second.days:
                raise ValueError("`replication` needs another heat wave or another `panel`.")
        return self

    @property
    def variables(self) -> list[str]:
        return [self.temperature.column, *self.predictors]

    @property
    def columns(self) -> list[str]:
        """The variables, and those that fill the temperature's gaps."""
        return [*self.variables, *self.temperature.otherwise]

    @property
    def named(self) -> list[str]:
        """The predictors that are selected by name."""
        return [] if isinstance(self.select, int) else list(dict.fromkeys(self.select))

    @property
    def hot_season(self) -> Season:
        """Unless told, the heat wave's month and those on either side."""
        around = [(self.design.ends.month + step - 1) % 12 + 1 for step in (-1, 0, 1)]
        return Season(tuple(self.season or around))

    @property
    def heat_wave_share(self) -> float:
        """Unless told, the heat wave's share of its month's days, as in the paper's section 10."""
        month = int(pd.Timestamp(self.design.ends).days_in_month)
        return self.population_rate or min(self.design.days / month, 0.5)

    @property
    def second_design(self) -> Design | None:
        if not self.replication:
            return None
        faux = {"faux": self.replication.faux, "stack": []} if self.replication.faux else {}
        return Design(**dict(self.design) | {"ends": self.replication.ends} | faux)

    @property
    def second_panel(self) -> PanelSource | None:
        return self.replication.panel if self.replication else None

    @property
    def designs(self) -> list[Design]:
        """Those of the heat waves that the study names in its own panel."""
        second = self.second_design
        return [self.design, second] if second and not self.second_panel else [self.design]

    @property
    def advice(self) -> str | None:
        """For a user who lacks the files."""
        return self.source and f"{self.source}\n{TRY_SYNTHETIC}"

    @property
    def is_synthetic(self) -> bool:
        return any(source and source.synthetic for source in (self.panel, self.second_panel))

    @property
    def labelled_title(self) -> str:
        return f"{self.title} (synthetic data)" if self.is_synthetic else self.title


class HeatwaveSettings(RunSettings):
    sizes: ClassVar[Sizes] = {
        "quick": {"trees": 50, "generations": 20, "seeds": 2, "placebos": 19, "leads": (1, 7, 14)},
        "paper": {"trees": 500, "generations": 5000, "placebos": 199},
    }

    study: HeatwaveStudy
    """The panel, the heat wave and its possible precursors."""
    learners: Learners = DEFAULT_LEARNERS
    """The learners whose mean is the forecast of unseen years."""
    trees: int = Field(default=200, ge=30)
    """The number of trees in each forest."""
    population: int = Field(default=100, ge=4)
    """The number of individuals in the genetic algorithm."""
    generations: int = Field(default=200, ge=1)
    """The number of its generations."""
    seeds: int = Field(default=5, ge=1)
    """How often the ideal types are sought, each time with a new forest."""
    placebos: int = Field(default=99, ge=0)
    """The most ordinary dates on which to repeat the design. 0 skips that."""
    leads: Annotated[tuple[Lead, ...], BeforeValidator(as_list)] = tuple(range(1, 15))
    """The days ahead at which to forecast unseen years, besides the design's. `[]` skips that."""
    coverages: Annotated[tuple[Share, ...], BeforeValidator(as_list), Field(min_length=1)] = (
        0.75,
        0.90,
    )
    """How often the prediction sets should hold the truth."""

    @property
    def tested_leads(self) -> list[int]:
        """The design's own lead is always among them, since the verdict is about that one."""
        return sorted({*self.leads, self.study.design.lead}) if self.leads else []

    def second_files(self, root: Path) -> dict[str, Path]:
        panel = self.study.second_panel
        return panel_files(panel, root, self.second_days, advice=self.study.advice) if panel else {}

    def table_files(self, root: Path) -> dict[str, Path]:
        return panel_files(self.study.panel, root, self.needed_days, advice=self.study.advice)

    def read_table(self, root: Path) -> pd.DataFrame:
        return read_panel(self.study.panel, root, self.needed_days, variables=self.study.columns)

    def read_second(self, root: Path) -> pd.DataFrame | None:
        panel, columns = self.study.second_panel, self.study.columns
        return read_panel(panel, root, self.second_days, variables=columns) if panel else None

    def needed_days(self, available: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Those of the panel's days that any part of the analysis reads."""
        design, season = self.study.design, self.study.hot_season
        days = {day for each in self.study.designs for day in each.all_days}
        years = season.years_among(available) if self.placebos or self.leads else []
        before = pd.Timedelta(days=max(self.tested_leads, default=0) + design.days - 1)
        for year in years:
            first, *_, last = season.days_in(year)
            days.update(pd.date_range(first - before, last + pd.Timedelta(days=design.days - 1)))
        for day in placebo_dates(design, season, years if self.placebos else []):
            periods = design.ending(day).periods
            for name in design.stacked:
                days.update([periods[name].predictor_day, *periods[name].post_test])
        return available[available.isin(days)]

    def second_days(self, available: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """The same for the replication's own panel."""
        design = self.study.second_design
        return available[available.isin(design.all_days if design else [])]
