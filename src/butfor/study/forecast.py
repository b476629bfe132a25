"""The `forecast` section of a study file."""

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
Lead = Annotated[int, Field(ge=1, le=366)]

USUAL_DELAY = 14  # days

_NATURAL_EARTH = "Natural Earth as GeoJSON, https://github.com/martynafford/natural-earth-geojson"
_FIRMS = "NASA FIRMS, yearly files by country, https://firms.modaps.eosdis.nasa.gov/country/"


class StationWeather(Schema):
    files: Annotated[Texts, Field(min_length=1)]
    """Long tables with `latitude`, `longitude` and a date, or a file for each town with `LAT/LON:
    30.43/-9.60` above its header."""
    source: Text | None = None
    """Where to get the files."""
    date: Text = "date"
    """The column of dates."""
    variables: Annotated[dict[Name, Text], Field(min_length=1)]
    """The column of each variable, by your name for it. `maximum_temperature` and `dew_point` (in
    degC), `precipitation` (in mm) and `wind_speed` (in km/h) also feed the fire weather."""


class Fires(Schema):
    """Public records from which to build the study's table."""

    detections: Annotated[Texts, Field(min_length=1)]
    """The paths of NASA FIRMS's archive files, which have a `type` column."""
    weather: StationWeather
    """Daily weather at stations or towns."""
    country: Text
    """The country's English name."""
    borders: Text
    """The path of a GeoJSON file of countries."""
    coastline: Text
    """The path of a GeoJSON file of the coast."""
    surface: Text | None = None
    """A folder of tables of NDVI, soil moisture or the like. It may be absent."""
    last_year: int | None = None
    """The last year whose detections are used."""
    designs: Annotated[list[Sampling], BeforeValidator(as_list), Field(min_length=1)] = [
        "published",
        "strict",
    ]
    """How rows are sampled. `published` sets every detection against random places and days;
    `strict` sets each fire's start against the same place on another day."""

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
    """The published accuracy."""
    source: Text
    """Who published it."""


class OutsideForecast(Schema):
    """Someone else's forecast: a probability, or any number that rises with the risk."""

    table: Text | None = None
    """The path of its table, with the study's `id` or the `date` that is forecast. By default it
    is in the study's own table."""
    column: Text | dict[Lead, Text]
    """Its column or, with several leads, its column for each, as in `{7: week_1, 14: week_2}`."""
    issued: Text | None = None
    """A column with the day of issue. A forecast that was issued too late is then refused."""

    def column_at(self, lead: int) -> str | None:
        return self.column if isinstance(self.column, str) else self.column.get(lead)


class Forecast(Schema):
    lead: Annotated[list[Lead], BeforeValidator(as_list)] = []
    """How many days ahead to forecast, or a list of such leads. The table then needs a row for each
    day, from which butfor builds the lags."""
    baselines: dict[Name, OutsideForecast] = {}
    """Outside forecasts to beat, by name. Name one among the `predictors` to build on it too."""
    known_after: Annotated[int, Field(ge=0, le=366)] | None = None
    """The days after a row's date by which its outcome is known: by default 0 with a `lead`, and
    otherwise 14."""
    stated_cutoff: date | None = Field(default=None, alias="cutoff")
    """The first test day, or a year. Three years must lie before it. By default about the last
    fifth of the years is tested."""
    neural_network: bool | None = None
    """Whether to add the network to `learners`. By default it is added unless you changed them."""
    coverage: Share = 0.9
    """How often a prediction set should hold the truth."""
    by_class: bool = True
    """Whether to aim at that coverage among events and among non-events, not only overall."""
    cost_ratio: Annotated[Number, Field(gt=0)] | None = None
    """How many false alarms one missed event is worth. By default alarms start at the usual
    rate of events. With `fires`, 1 says the same, as in the paper."""
    oversampled: bool | None = None
    """Whether the table over-samples events. By default it does from 20% events up. `false` says
    the same as `study.complete: true`."""
    population_rate: Share | None = None
    """The real share of events, for an over-sampled table. It is the same as the study's."""
    reference: Reference | None = None
    """A published accuracy to show beside yours."""
    fires: Fires | None = None
    """Public records of fires and weather to build the table from, in place of `study.table`."""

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
        if len(set(self.lead)) < len(self.lead) or (self.fires and self.lead[1:]):
            raise ValueError("takes each `lead` once, and with `fires` only one.")
        for name, each in self.baselines.items():
            if isinstance(each.column, str) and self.lead[1:]:
                raise ValueError(
                    f"baselines.{name}: one column cannot be of every lead. Give one for each, as "
                    f"in `column: {{{self.lead[0]}: {each.column}}}`."
                )
            if not any(map(each.column_at, self.lead or [0])):
                raise ValueError(f"baselines.{name}: `column` names no `lead` of the study.")
        return self

    @property
    def is_daily(self) -> bool:
        """Whether the study's own table is one of days, from which to build the lags."""
        return bool(self.lead) and not self.fires

    @property
    def delay(self) -> int:
        """The days after its date at which a row's outcome may first be used."""
        usual = 0 if self.lead else USUAL_DELAY
        return usual if self.known_after is None else self.known_after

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

    def outside_files(self, root: Path) -> dict[str, Path]:
        return matching_files(filter(None, (each.table for each in self.baselines.values())), root)

    def input_files(self, root: Path) -> dict[str, Path]:
        """The files that this section names, by their paths as written."""
        by_kind = self.fires.files(root) if self.fires else {}
        return {written: path for files in by_kind.values() for written, path in files.items()}
