"""A study file for a table of events, which attribution and forecasting share."""

from typing import ClassVar

from pydantic import Field

from butfor.study.events import Study
from butfor.study.forecast import Forecast
from butfor.study.run import DEFAULT_LEARNERS, Learners, RunSettings, Sizes


class Settings(RunSettings):
    sizes: ClassVar[Sizes] = {
        "quick": {"trees": 20, "candidates": 1, "replicates": 1, "full_replicates": None},
        "paper": {"candidates": 24, "replicates": 300, "full_replicates": None},
    }

    study: Study
    forecast: Forecast = Forecast()
    learners: Learners = DEFAULT_LEARNERS
    trees: int = Field(default=100, ge=2)
    candidates: int = Field(default=8, ge=1)
    replicates: int = Field(default=10, ge=1)
    full_replicates: int | None = Field(default=1, ge=1)
    """How many of a truth's replicates refit every learner; all of them if None."""
    retune: bool = False

    def unworded_study(self) -> Study:
        """Nor its outside predictions, which arrive as a dataset of their own."""
        worlds = {
            n: w.model_copy(update={"title": n, "source": None})
            for n, w in self.study.worlds.items()
        }
        study: Study = super().unworded_study()
        return study.model_copy(update={"source": None, "worlds": worlds, "predictions": {}})

    def import_paths(self) -> dict[str, list[str]]:
        functions = [recipe.function for recipe in self.study.derived.values() if recipe.function]
        return super().import_paths() | {"study": functions}
