"""What the hook needs to know about attribution, forecasting or heat waves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from rich.console import RenderableType

from butfor.tracking.runs import Runs


@dataclass(frozen=True)
class Job:
    check: Callable[[Any], None]
    """Refuses settings that this job cannot run, such as a study meant for another."""
    loggers: Mapping[str, Callable[[Runs, Any], None]]
    """What MLflow gets from a dataset as it is saved, by its name in the catalog."""
    results: str
    """The name of the dataset that is saved as results.json."""
    summary: Callable[[dict[str, Any]], RenderableType]
    """Those results for the terminal."""


def job_of(stage: str) -> Job:
    """Imported on demand, so that a run does not wait for the libraries of the other jobs."""
    module = {"forecast": "tracking.forecast", "heatwave": "kinds.precursors.tracking"}.get(
        stage, "kinds.impacts.tracking"
    )
    job: Job = import_module(f"butfor.{module}").JOB
    return job
