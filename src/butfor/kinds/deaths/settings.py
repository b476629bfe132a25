"""A study of deaths: the keys of a study of impacts, and a few of its own."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from butfor.schema import Name, Schema, Text, Texts
from butfor.study.events import Study
from butfor.study.hazards import names_deaths
from butfor.study.outcomes import Outcome
from butfor.study.settings import Settings
from butfor.study.weather import Weather
from butfor.tables.units import Temperature


class Episode(Schema):
    first: date = Field(alias="from")
    """Its first day. A week belongs to it if the week's date does."""
    last: date = Field(alias="to")
    """Its last day."""
    title: Text | None = None
    """Its name in the report, such as `the summer of 2003`."""

    @model_validator(mode="after")
    def _forwards(self) -> Self:
        if self.first > self.last:
            raise ValueError("ends before it begins.")
        return self


class FittingPeriod(Schema):
    first: int | date | None = Field(default=None, alias="from")
    """The first year or day to learn the curve from."""
    last: int | date | None = Field(default=None, alias="until")
    """The last year or day to learn it from."""

    @property
    def days(self) -> tuple[date, date]:
        first, last = self.first or date.min, self.last or date.max
        return (
            date(first, 1, 1) if isinstance(first, int) else first,
            date(last, 12, 31) if isinstance(last, int) else last,
        )

    @model_validator(mode="after")
    def _forwards(self) -> Self:
        if self.days[0] > self.days[1]:
            raise ValueError("ends before it begins.")
        return self


class PublishedCurves(Schema):
    table: Text
    """The path of a table of `temperature`, in the study's units, with its `relative_risk` over all
    lags and that risk's 95% limits, `lower` and `upper`. It has the columns of `daily.by` too."""
    deaths: Literal["recorded", "expected"] = "recorded"
    """What the outcome's column holds. Where the records are not out yet, give the deaths
    `expected` on such a day without heat or cold."""
    source: Text | None = None
    """Who published the curves. The report cites it."""


class DeathsStudy(Study):
    outcome: Outcome
    """The deaths, or another count or amount that heat and cold drive."""
    weather: Weather
    """The temperature. The learners test whether any other reading here matters too."""
    predictors: Texts = []
    """Columns to hold fixed, such as air pollution. The weekday and the season need none."""
    episodes: dict[Name, Episode] = {}
    """Spans of days to answer for, by name. The first leads the report."""
    fit: FittingPeriod = FittingPeriod()
    """The years to learn the curve from, if not all."""
    curves: PublishedCurves | None = None
    """Published curves, in place of a fit."""

    @field_validator("episodes", "predictors", mode="before")
    @classmethod
    def _left_empty(cls, section: Any, info: Any) -> Any:
        return cls.model_fields[info.field_name].default if section is None else section

    def _check_daily(self) -> None:
        """Lags are of the observed weather alone, so any world goes with them."""
        if self.fire_weather:
            raise ValueError("`fire_weather` is for a study of fires.")
        if self.curves and self.fit != FittingPeriod():
            raise ValueError("takes either `curves` or `fit`, not both.")

    @property
    def reading(self) -> Temperature:
        return self.weather.temperature

    @property
    def temperature(self) -> str:
        return self.reading.column

    @property
    def warmed_columns(self) -> list[str]:
        """All of them, since the learners test those that the curve does not use."""
        return [reading.column for reading in self.weather.warmed]

    @property
    def noun(self) -> str:
        """What is counted. A column such as `visits` is not called deaths."""
        name = self.labels.get(self.outcome.column, self.outcome.column)
        is_deaths = self.outcome.kind == "count" and names_deaths(name)
        return self.outcome.units or ("deaths" if is_deaths else name)

    @property
    def side(self) -> str:
        """Of the curve, which the report leads with."""
        return "cold" if self.hazard == "cold" else "heat"


class DeathsSettings(Settings):
    study: DeathsStudy
    """The series of deaths and temperatures, the episodes and the worlds."""

    def unworded_study(self) -> Study:
        episodes = {n: e.model_copy(update={"title": None}) for n, e in self.study.episodes.items()}
        return super().unworded_study().model_copy(update={"episodes": episodes})
