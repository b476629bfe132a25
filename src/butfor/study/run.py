"""The keys that stand beside the study in every study file: how hard to work on it, and where."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from butfor.schema import Schema
from butfor.sources.study_files import source_file

Effort = Literal["quick", "standard", "paper"]

SIZES: dict[Effort, dict[str, int]] = {
    "quick": {"trees": 20, "candidates": 1, "replicates": 1},
    "standard": {"trees": 100, "candidates": 8, "replicates": 2},
    "paper": {"trees": 100, "candidates": 24, "replicates": 300},
}


class RunSettings(Schema):
    """`effort` only fills in the sizes that are not given."""

    study: Any
    """Each kind of study file narrows this."""
    effort: Effort = "standard"
    trees: int = Field(default=SIZES["standard"]["trees"], ge=2)
    candidates: int = Field(default=SIZES["standard"]["candidates"], ge=1)
    replicates: int = Field(default=SIZES["standard"]["replicates"], ge=1)
    learners: tuple[str, ...] = Field(
        default=("lightgbm", "xgboost", "random_forest", "logistic", "elastic_net"), min_length=1
    )
    retune: bool = False
    confidence: float = Field(default=0.95, ge=0.5, lt=1)
    seed: int = Field(default=0, ge=0)
    workers: int | None = Field(default=None, ge=1)
    scheduler: str | None = None

    @abstractmethod
    def input_files(self, root: Path) -> dict[str, Path]:
        """Every file that the study reads, by its path as written."""

    @abstractmethod
    def table_files(self, root: Path) -> dict[str, Path]:
        """Those that hold its observations."""

    def learner_files(self, root: Path) -> dict[str, Path]:
        """The code of the learners named by import path, since an edit to it changes results."""
        sources = (source_file(name, root) for name in self.learners if not name.isidentifier())
        return {written: path for source in sources for written, path in source.items()}

    @model_validator(mode="before")
    @classmethod
    def _sizes_from_effort(cls, given: Any) -> Any:
        for effort, sizes in SIZES.items():
            if isinstance(given, dict) and given.get("effort") == effort:
                return sizes | given
        return given

    @field_validator("learners", mode="before")
    @classmethod
    def _split_on_plus(cls, given: Any) -> Any:
        """`--params` cannot take a list, so there it is written `lightgbm+logistic`."""
        return given.split("+") if isinstance(given, str) else given

    @field_validator("learners")
    @classmethod
    def _each_once(cls, learners: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(learners)) < len(learners):
            raise ValueError("names a learner twice")
        return learners
