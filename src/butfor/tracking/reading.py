"""The runs that MLflow remembers, deleted ones included."""

import json
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

ALL = 3  # of `mlflow.entities.ViewType`, which takes seconds to import
ENDS = {"estimate": "risk_ratio", "lower": "risk_ratio_lower", "upper": "risk_ratio_upper"}


@dataclass(frozen=True)
class Tracked:
    id: str
    study: str
    time: str
    tags: dict[str, str]
    headline: dict[str, dict[str, float]]
    is_finished: bool
    """If not, the ledger may have a later headline."""


def tracked_in(client: "MlflowClient") -> list[Tracked]:
    names = {each.experiment_id: each.name for each in client.search_experiments(ALL)}
    ours = "tags.kind = 'run' and tags.ledger_id != '' and tags.data_hash LIKE '%'"
    runs = client.search_runs(list(names), ours, ALL, max_results=50_000)
    return [_tracked(run, names[run.info.experiment_id]) for run in reversed(runs)]


def _tracked(run: "Run", study: str) -> Tracked:
    metrics, started = run.data.metrics, datetime.fromtimestamp(run.info.start_time / 1000, UTC)
    worlds = [key.split(".")[1] for key in metrics if key.rpartition(".")[0] == ENDS["estimate"]]
    headline = {
        world: {end: metrics.get(f"{name}.{world}", math.nan) for end, name in ENDS.items()}
        for world in worlds
    }
    tags = run.data.tags
    told = [json.loads(tags[key]) for key in tags if key.partition(".")[0] == "headline"]
    # Runs of 0.2.0 and before have only the metrics.
    headline = {each.pop("world"): each for each in told} or headline
    time, is_finished = started.isoformat(timespec="seconds"), run.info.status == "FINISHED"
    return Tracked(run.info.run_id, study, time, tags, headline, is_finished)
