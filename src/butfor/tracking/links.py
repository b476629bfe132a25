"""Addresses within MLflow's interface."""

import json
from urllib.parse import urlencode

from mlflow import MlflowClient

from butfor.errors import ButforError

# Otherwise MLflow opens on its pages for tracing language models.
MODEL_TRAINING = "workflowType=machine_learning"


def pages(uri: str, study: str) -> dict[str, str]:
    """The study's table of runs, and the comparison of the latest tuning's candidates."""
    client = MlflowClient(uri)
    experiment = client.get_experiment_by_name(study)
    if experiment is None:
        tracked = [found.name for found in client.search_experiments() if found.name != "Default"]
        others = f" Choose --env from: {', '.join(tracked)}." if tracked else ""
        raise ButforError(f"MLflow has no runs of '{study}'. Run: kedro run --env {study}.{others}")
    number = experiment.experiment_id
    links = {"Runs": f"/#/experiments/{number}/runs?{MODEL_TRAINING}"}
    if candidates := client.search_runs([number], "tags.kind = 'candidate'"):
        latest = candidates[0].data.tags["ledger_id"]
        ids = [run.info.run_id for run in candidates if run.data.tags["ledger_id"] == latest]
        chosen = {"runs": ids, "experiments": [number]}
        query = urlencode({key: json.dumps(v, separators=(",", ":")) for key, v in chosen.items()})
        links["Compare the candidates"] = f"/#/compare-runs?{query}&{MODEL_TRAINING}"
    return links
