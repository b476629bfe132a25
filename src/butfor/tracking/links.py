"""Addresses within MLflow's interface."""

import json
from collections import defaultdict
from urllib.parse import urlencode

from mlflow import MlflowClient
from mlflow.entities import Run

from butfor.errors import ButforError

# Otherwise MLflow opens on its pages for tracing language models.
MODEL_TRAINING = "workflowType=machine_learning"
COLUMNS = ["tags.`answer`", "tags.`units`", "tags.`verdict`"]
ANSWERS_VIEW = {
    "searchFilter": "tags.kind = 'run'",
    "selectedColumns": COLUMNS,
    "columnOrder": COLUMNS,
    "columnWidths": {COLUMNS[0]: 260},
}


def pages(uri: str, study: str) -> dict[str, str]:
    """The study's table of runs with their answers, and the comparison of its candidates."""
    client = MlflowClient(uri)
    experiment = client.get_experiment_by_name(study)
    if experiment is None:
        tracked = [found.name for found in client.search_experiments() if found.name != "Default"]
        others = f" Choose --env from: {', '.join(tracked)}." if tracked else ""
        raise ButforError(f"MLflow has no runs of '{study}'. Run: kedro run --env {study}.{others}")
    number = experiment.experiment_id
    client.set_experiment_tag(number, "mlflow.sharedViewState.answers", json.dumps(ANSWERS_VIEW))
    links = {"Runs": f"/#/experiments/{number}/runs?viewStateShareKey=answers&{MODEL_TRAINING}"}
    if ids := _last_full_comparison(client, number):
        chosen = {"runs": ids, "experiments": [number]}
        query = urlencode({key: json.dumps(v, separators=(",", ":")) for key, v in chosen.items()})
        links["Compare the candidates"] = f"/#/compare-runs?{query}&{MODEL_TRAINING}"
    return links


def _last_full_comparison(client: MlflowClient, experiment: str) -> list[str]:
    """The candidates of the latest finished run. A quick look or a forecast is passed over."""
    finished = "tags.kind = 'run' and attributes.status = 'FINISHED'"
    tried = defaultdict(list)
    for run in client.search_runs([experiment], "tags.kind = 'candidate'", max_results=50_000):
        tried[run.data.tags["ledger_id"]].append(run)
    comparisons = [
        tried[run.data.tags["ledger_id"]] for run in client.search_runs([experiment], finished)
    ]

    def fullness(runs: list[Run]) -> tuple[bool, bool, bool]:
        has_ratios = any(key.startswith("risk_ratio") for run in runs for key in run.data.metrics)
        return has_ratios, any(run.data.params.get("candidate") == "1" for run in runs), bool(runs)

    return [run.info.run_id for run in max(comparisons, key=fullness, default=[])]
