"""The keys that stand beside the study in a study file: how hard to work on it, and where."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from butfor.schema import Schema, Text

Effort = Literal["quick", "standard", "paper"]
Sizes = Mapping[Effort, Mapping[str, Any]]

# They change no number.
MACHINE = ("workers", "scheduler")
DEFAULT_LEARNERS = ("lightgbm", "xgboost", "random_forest", "logistic", "elastic_net")


def _split_on_plus(given: Any) -> Any:
    """`--params` cannot take a list, so there it is written `lightgbm+logistic`."""
    return given.split("+") if isinstance(given, str) else given


def _each_once(learners: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(learners)) < len(learners):
        raise ValueError("names a learner twice")
    return learners


Learners = Annotated[
    tuple[str, ...],
    BeforeValidator(_split_on_plus),
    AfterValidator(_each_once),
    Field(min_length=1),
]


class Cited(Schema):
    title: Text = "Untitled study"
    """The report's title."""
    source: Text | None = None
    """Who made the data, and where to get them."""
    licence: Text | None = None
    """The data's terms of use."""


class RunSettings(Schema):
    """`effort` only fills in the `sizes` that are not given."""

    sizes: ClassVar[Sizes] = {}

    study: Any
    """The question and its data. Each kind has its own keys here."""
    effort: Effort = "standard"
    """How hard to work. It fills in the sizes not given."""
    confidence: float = Field(default=0.95, ge=0.5, lt=1)
    """The level of every interval."""
    seed: int = Field(default=0, ge=0)
    """The seed of every random draw."""
    workers: int | None = Field(default=None, ge=1)
    """How many fits run at once: by default one a core, as memory allows. It changes no number."""
    scheduler: str | None = None
    """A Dask scheduler's address. It changes no number."""

    def parameters(self) -> dict[str, Any]:
        """What nodes can name. Only the report gets the study's words, so they cost no refit."""
        return {**dict(self), "study": self.unworded_study(), "settings": self}

    def unworded_study(self) -> Any:
        return self.study.model_copy(update=dict(Cited()))

    def import_paths(self) -> dict[str, list[str]]:
        """The user's own code, by the setting that names it."""
        return {"learners": [name for name in self.learner_names if not name.isidentifier()]}

    @property
    def learner_names(self) -> tuple[str, ...]:
        """None, in a kind that has no `learners`."""
        return tuple(dict(self).get("learners", ()))

    @property
    def own_code(self) -> list[str]:
        return [path for paths in self.import_paths().values() for path in paths]

    def stored(self) -> dict[str, Any]:
        """As plain values, without where they ran."""
        return self.model_dump(mode="json", exclude=set(MACHINE))

    @model_validator(mode="before")
    @classmethod
    def _sizes_from_effort(cls, given: Any) -> Any:
        effort = given.get("effort") if isinstance(given, dict) else None
        return {**cls.sizes[effort], **given} if effort in tuple(cls.sizes) else given
