"""The `forecast` section of a study file. docs/forecast.md describes every key."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from butfor.errors import ButforError
from butfor.messages import about
from butfor.schema import Name, Number, Schema, Text, Texts, as_list, parse
from butfor.study.events import Study
from butfor.tables.files import matching_files

Sampling = Literal["published", "strict"]
Share = Annotated[Number, Field(gt=0, lt=1)]

_NATURAL_EARTH = "Natural Earth as GeoJSON, https://github.com/martynafford/natural-earth-geojson"
_FIRMS = "NASA FIRMS, yearly files by country, https://firms.modaps.eosdis.nasa.gov/country/"


class StationWeather(Schema):
    files: Annotated[Texts, Field(min_length=1)]
    source: Text | None = None
    date: Text = "date"
    variables: Annotated[dict[Name, Text], Field(min_length=1)]


class Fires(Schema):
    """Public records from which to build the study's table."""

    detections: Annotated[Texts, Field(min_length=1)]
    weather: StationWeather
    country: Text
    borders: Text
    coastline: Text
    surface: Text | None = None
    last_year: int | None = None
    designs: Annotated[list[Sampling], BeforeValidator(as_list), Field(min_length=1)] = [
        "published",
        "strict",
    ]

    def files(self, root: Path, *, kinds: Iterable[str] = ()) -> dict[str, dict[str, Path]]:
        """By kind, the files by their paths as written. One refusal names all that are missing."""
        has_surface = self.surface and any((root / self.surface).glob("[!.]*"))
        wanted = {
            "detections": (self.detections, _FIRMS),
            "weather": (self.weather.files, self.weather.source),
            "borders": ([self.borders], _NATURAL_EARTH),
            "coastline": ([self.coastline], _NATURAL_EARTH),
            "surface": ([f"{self.surface}/*"] if has_surface else [], None),
        }
        found, missing = {}, []
        for kind in kinds or wanted:
            patterns, source = wanted[kind]
            try:
                found[kind] = matching_files(patterns, root, source=source)
            except ButforError as error:
                missing.append(str(error))
        if missing:
            raise ButforError("\n".join(missing))
        return found


class Reference(Schema):
    """A published accuracy to show beside the first design's."""

    accuracy: Share
    source: Text


class Forecast(Schema):
    stated_cutoff: date | None = Field(default=None, alias="cutoff")
    neural_network: bool | None = None
    coverage: Share = 0.9
    by_class: bool = True
    cost_ratio: Annotated[Number, Field(gt=0)] | None = None
    oversampled: bool | None = None
    population_rate: Share | None = None
    reference: Reference | None = None
    fires: Fires | None = None

    @field_validator("stated_cutoff", mode="before")
    @classmethod
    def _year_or_iso_date(cls, given: Any) -> Any:
        """pydantic would read a bare number as seconds since 1970."""
        if given is None or isinstance(given, date):
            return given
        text = str(given).strip()
        try:
            return date(int(text), 1, 1) if len(text) == 4 else date.fromisoformat(text)
        except ValueError:
            raise ValueError("must be a year, or a date written as 2022-01-01.") from None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.oversampled is False and (self.population_rate or self.fires):
            raise ValueError("`oversampled: false` contradicts `population_rate` and `fires`.")
        if self.population_rate and self.fires and len(set(self.fires.designs)) > 1:
            raise ValueError(
                "each design samples its own population, so `population_rate` needs a single one "
                "under `fires.designs`."
            )
        return self

    @property
    def cutoff(self) -> date:
        """The first test day. There is none until the study or its rows have set one."""
        return self.stated_cutoff or date.max

    def given(self, study: Study) -> "Forecast":
        """With what the study itself says of how its table was sampled."""
        said: dict[str, Any] = {"oversampled": False} if study.complete else {}
        if study.population_rate:
            said["population_rate"] = study.population_rate
        ours = self.model_dump(exclude_none=True)
        with about(f"`study.{'complete' if study.complete else 'population_rate'}`"):
            if clash := [key for key, value in said.items() if ours.get(key, value) != value]:
                raise ButforError(f"It contradicts `forecast.{clash[0]}`. Keep one.")
            return parse(Forecast, ours | said)

    def input_files(self, root: Path) -> dict[str, Path]:
        """The files that this section names, by their paths as written."""
        by_kind = self.fires.files(root) if self.fires else {}
        return {written: path for files in by_kind.values() for written, path in files.items()}
