"""The forecast as users run it: Kedro sessions, MLflow and the `predict` command."""

import io

import click
import mlflow.pyfunc
import pandas as pd
import pytest
from click.testing import CliRunner

import generated
import morocco
from butfor.commands import main
from butfor.tracking.store import tracking_uri

RECIPE = {"accuracy", "auc", "precision", "recall", "auc_pr"}


def predict(workspace, monkeypatch, rows, *options):
    monkeypatch.chdir(workspace.root)
    rows.to_csv("new.csv", index=False)
    return CliRunner().invoke(main, ["predict", "new.csv", *options])


def test_a_stored_model_scores_new_rows_by_command_and_from_mlflow(workspace, monkeypatch):
    new = generated.fires().query("date >= '2017'").drop(columns="large").assign(fire="=1+1")
    new = new.reset_index(drop=True)
    workspace.add_fires(forecast={"cutoff": "2017-01-01"})
    assert "--pipeline forecast" in predict(workspace, monkeypatch, new, "--env", "fires").output

    workspace.run("forecast")
    results = workspace.results(stage="forecast")
    assert list(results["learners"]) == ["lightgbm", "logistic", "combined"]
    assert all(set(s) >= RECIPE for s in (results["learners"] | results["baselines"]).values())

    (workspace.root / "data/raw/fires.csv").unlink()  # nothing is fitted again
    printed = pd.read_csv(
        io.StringIO(predict(workspace, monkeypatch, new, "--env", "fires").stdout)
    )
    assert set(printed["fire"]) == {"'=1+1"}
    tested = pd.read_csv(workspace.root / "data/fires/forecast/tables/predictions.csv")
    assert 0.9 < printed["probability"].corr(tested[f"probability_{results['chosen']}"]) < 0.99999

    (parent,) = workspace.mlflow_runs(where="tags.kind = 'run'")
    assert parent.data.metrics["gain.auc"] == results["skill"]["auc"]["estimate"]
    assert parent.data.tags["verdict"] == results["verdict"]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri(workspace.root))
    loaded = mlflow.pyfunc.load_model(parent.data.tags["model.table"]).predict(new)
    pd.testing.assert_frame_equal(loaded, printed[list(loaded)])


def test_morocco_says_where_to_get_its_files(workspace):
    with pytest.raises(click.ClickException) as refusal:
        workspace.run("forecast", env="morocco")
    for source in ("firms.modaps", "historique-meteo", "natural-earth"):
        assert source in refusal.value.message


def test_both_designs_are_built_reported_and_stored(workspace, monkeypatch):
    morocco.write_records(workspace.root / "data/raw/morocco")
    workspace.write_study("morocco", morocco.records_study() | generated.SMALL)
    workspace.run("forecast", env="morocco")
    results = workspace.results("morocco", "forecast")
    published, strict = results["designs"].values()
    assert results["learners"] == published["learners"]
    assert published["baselines"]["location"]["auc"] > 0.7
    assert strict["baselines"]["location"]["auc"] == 0.5
    assert strict["skill"]["auc"]["lower"] > 0.15
    assert {published["scale"], strict["scale"]} == {"population"}
    assert strict["population_rate"] == pytest.approx(1 / 365, rel=0.01)
    costs = {row["quantity"]: row["estimate"] for row in results["answers"]}  # the last design's
    (sampled,) = (
        e
        for e in strict["errors"]
        if e["cost_ratio"] == strict["cost_ratio"] and e["weighting"] == "population"
    )
    assert costs["false_alarms"] == pytest.approx(364 * sampled["false_alarm_rate"], rel=0.02)
    page = (workspace.root / "data/morocco/forecast/report.html").read_text("utf-8")
    assert "satellite detections" in page

    weather = pd.read_csv(workspace.root / "data/raw/morocco/weather/north.csv", comment="#")
    heat = weather["MAX_TEMPERATURE_C"][400:-1]
    days = weather["DATE"][[heat.idxmax() + 1, heat.idxmin() + 1]]
    new = pd.DataFrame({"latitude": 34.5, "longitude": -6, "date": days})
    result = predict(workspace, monkeypatch, new, "--env", "morocco", "--design", "strict")
    assert pd.read_csv(io.StringIO(result.stdout))["decision"].tolist() == ["event", "no event"]


def test_the_published_table_is_taken_directly(workspace):
    morocco.published_table(1000).to_parquet(workspace.root / morocco.PUBLISHED_FILE)
    small = generated.SMALL | {"learners": "lightgbm"}
    workspace.run("forecast", env="morocco_kaggle", **small)
    assert workspace.results("morocco_kaggle", "forecast")["learners"]["lightgbm"]["auc"] > 0.8
    predictors = pd.read_parquet(
        workspace.root / "data/morocco_kaggle/forecast/rows/predictors.parquet"
    )
    known = [name for name in morocco.PUBLISHED_COLUMNS[1:-1] if "snow" not in name]
    assert list(predictors) == known
    assert predictors.max().max() < 999
