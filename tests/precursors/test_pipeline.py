import shutil
from pathlib import Path

import click
import pandas as pd
import pytest

from butfor.kinds.precursors.kind import KIND
from butfor.kinds.precursors.report.results import csv_tables
from butfor.report.provenance import Provenance
from butfor.report.spreadsheets import csv_text
from panels import ONE_EVENT, SMALL, analyse_panel, settings, summer
from workspaces import Workspace


@pytest.fixture(scope="module")
def synthetic(empty_workspace, tmp_path_factory):
    root = shutil.copytree(empty_workspace.root, tmp_path_factory.mktemp("heat") / "workspace")
    workspace = Workspace(Path(root))
    workspace.run("heatwave", env="synthetic", **SMALL | {"placebos": 3, "leads": [1]})
    return workspace


def test_the_synthetic_study_ends_in_results_that_mlflow_has_too(synthetic):
    results = synthetic.results("synthetic", "heatwave")
    assert (results["study"], results["verdict"]) == ("synthetic", "supported")
    assert results["placebo"]["dates"] == 3
    assert results["provenance"]["command"].startswith("kedro run --env synthetic --params")
    assert results["history"]["variants"] == 1
    (run,) = synthetic.mlflow_runs("synthetic", "tags.kind = 'run'")
    assert (run.info.status, run.data.tags["verdict"]) == ("FINISHED", "supported")
    for name in ("p_value", "median_error_rate"):
        assert run.data.metrics[f"placebo.{name}"] == results["placebo"][name]
    assert run.data.metrics["error_rate"] == results["error_rate"]
    assert run.data.metrics["skill.persistence"] == results["unseen_years"]["skill"][-1]["skill"]
    (learner,) = synthetic.mlflow_runs("synthetic", "params.learner = 'logistic'")
    assert learner.data.params["penalty"] == "0.1"


def test_synthetic_data_is_labelled_wherever_it_shows(synthetic):
    folder = synthetic.root / "data/synthetic/heatwave"
    assert "(synthetic data)</h1>" in (folder / "report.html").read_text("utf-8")
    assert synthetic.results("synthetic", "heatwave")["synthetic"] is True
    assert {pd.read_csv(path)["data"][0] for path in folder.glob("tables/*.csv")} == {"synthetic"}
    assert synthetic.mlflow_runs("synthetic", "tags.synthetic = 'True'")


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ("heatwave", r"(?s)historique-meteo.*--env synthetic"),
        ("alberta", "is for the kind `precursors`"),
    ],
)
def test_a_study_that_cannot_run_says_what_to_do(workspace, study, message):
    with pytest.raises(click.ClickException, match=message):
        workspace.run("heatwave", env=study)


def test_one_event_with_a_second_region_and_awkward_names():
    names = {"a": "<b>$a$", "b": "=b"}
    table = summer().rename(columns=names)
    chosen = settings(
        ONE_EVENT,
        title="<script>",
        predictors=list(names.values()),
        replication={"ends": "2020-07-20", "panel": {}},
    )
    found = analyse_panel(table, chosen, second_table=summer(places=20).rename(columns=names))
    provenance = Provenance("study", {}, "", {}, "", None)
    page = "".join(KIND.report.page(found, provenance, **KIND.report.draw(found)))
    assert "<script>" not in page and "<b>$a$" not in page
    assert "No ordinary date was tried" in page
    assert "'=b" in csv_text(csv_tables(found)["variables"])
    results = KIND.results_of(found, provenance)
    assert results["placebo"]["p_value"] is results["placebo"]["median_error_rate"] is None
    assert results["replication"]["transferred"]["rows"] == 40
