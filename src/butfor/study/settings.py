"""A study file for a table of events, which attribution and forecasting share."""

from typing import Any, ClassVar

from pydantic import Field

from butfor.study.events import Study
from butfor.study.forecast import Forecast
from butfor.study.run import DEFAULT_LEARNERS, Learners, RunSettings, Sizes


class Settings(RunSettings):
    sizes: ClassVar[Sizes] = {
        "quick": {"trees": 20, "candidates": 1, "replicates": 0, "full_replicates": None},
        "paper": {"candidates": 24, "replicates": 300, "full_replicates": None},
    }

    study: Study
    """The table, the event, the predictors and the worlds."""
    forecast: Forecast = Forecast()
    """How the `forecast` pipeline trains, tests and raises alarms."""
    learners: Learners = DEFAULT_LEARNERS
    """Also `neural_network`, or a scikit-learn classifier's import path. In `--params`, join them
    with `+`."""
    trees: int = Field(default=100, ge=2)
    """Trees in a learner's default candidate. The others' scale with it."""
    candidates: int = Field(default=8, ge=1)
    """Settings to try for each learner. With 1, nothing is tuned."""
    replicates: int = Field(default=10, ge=0)
    """Tables that an attribution draws from each known truth, to test itself."""
    full_replicates: int | None = Field(default=1, ge=1)
    """Those that refit every learner; with `null`, all."""
    retune: bool = False
    """Whether each replicate tunes the learners again."""

    def unworded_study(self) -> Study:
        """Nor its outside predictions, which arrive as a dataset of their own."""
        worlds = {
            n: w.model_copy(update={"title": n, "source": None})
            for n, w in self.study.worlds.items()
        }
        study: Study = super().unworded_study()
        plain = {
            key: part.model_copy(update={"label": None, "units": None})
            for key in ("event", "outcome")
            if (part := getattr(study, key))
        }
        unset: dict[str, Any] = {"row": None, "labels": {}, "predictions": {}}
        return study.model_copy(update={"worlds": worlds, **plain, **unset})

    def import_paths(self) -> dict[str, list[str]]:
        functions = [recipe.function for recipe in self.study.derived.values() if recipe.function]
        return super().import_paths() | {"study": functions}
