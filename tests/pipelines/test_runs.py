"""Pipelines alone and together, and the rule that old and new never mix."""

import json
import sys
from contextlib import chdir

import pandas as pd
import pytest
from click import ClickException

import generated
from butfor.kinds.impacts.pipeline import STAGES


def numbers(results):
    return {key: value for key, value in results.items() if key not in ("history", "provenance")}


def test_a_run_leaves_a_report_with_strict_results(finished):
    folder = finished.root / "data/fires/report"
    results = json.loads((folder / "results.json").read_text(), parse_constant=pytest.fail)
    events = generated.fires()["large"].sum()
    assert (results["format"], results["study"]) == (2, "fires")
    assert results["rows"].items() >= {"read": 1500, "used": 1500, "events": events}.items()
    past = results["worlds"]["past"]
    assert (past["warmer"], past["cooler"]) == ("observed", "past")
    assert 1 < past["risk_ratio"]["lower"] < past["risk_ratio"]["estimate"] < 1.3
    assert past["far"]["estimate"] == pytest.approx(1 - 1 / past["risk_ratio"]["estimate"])
    estimators = {"targeted", "paper", "paper_full_fit", "model", "ppi", "ppi_weighted"}
    assert estimators <= set(past["learners"]["logistic"])
    assert "Generated fires" in (folder / "report.html").read_text(encoding="utf-8")
    assert list(folder.glob("figures/*.png"))
    assert list(folder.glob("tables/*.csv"))


def test_pipelines_run_one_by_one_give_the_numbers_of_a_whole_run(workspace, finished):
    workspace.add_fires(candidates=3, replicates=2)
    for pipeline in STAGES:
        workspace.run(pipeline)
    assert numbers(workspace.results()) == numbers(finished.results())


def test_missing_inputs_name_the_command_to_run(workspace):
    workspace.add_fires()
    command = "kedro run --env fires --pipelines ingest,features,train --params seed=3"
    with pytest.raises(ClickException, match=f"are missing.\nRun: {command}$"):
        workspace.run("attribute", seed=3, workers=1)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"seed": 1}, "`features` were made from seed=0, not 1"),
        ({"replicates": 3}, "replicates=2, not 3.\nRun: kedro run --env fires --pipeline simulate"),
        ({"study": {"block_years": 2}}, "`ingest` were made from another version of the study"),
    ],
)
def test_results_made_with_other_settings_are_refused(copied, params, message):
    with pytest.raises(ClickException, match=message):
        copied.run("report", **params)


def test_results_made_from_another_table_are_refused(copied):
    generated.fires(seed=1).to_csv(copied.root / "data/raw/fires.csv", index=False)
    with pytest.raises(ClickException, match=r"made from another data/raw/fires\.csv"):
        copied.run("train")


def test_results_of_a_learner_whose_code_was_edited_are_refused(workspace):
    code = workspace.root / "my_learners.py"
    code.write_text("import sklearn.naive_bayes as nb\ndef bayes(): return nb.GaussianNB()\n")
    workspace.add_fires(learners=["my_learners.bayes"]).run("ingest", "features", "train")
    code.write_text(code.read_text().replace("NB()", "NB(var_smoothing=0.1)"))
    with pytest.raises(ClickException, match=r"made from another my_learners\.py"):
        workspace.run("simulate")


def test_skipping_nodes_whose_outputs_exist_cannot_mix_old_and_new(copied):
    (copied.root / "data/fires/report/report.html").unlink()
    with copied.session("fires", seed=1) as session, pytest.raises(ClickException, match="seed=0"):
        session.run(only_missing_outputs=True)


def test_a_half_written_file_is_refused(copied):
    path = copied.root / "data/fires/train/predictions.parquet"
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(ClickException, match=r"unfinished or were edited .*predictions\.parquet"):
        copied.run("attribute")


def test_new_titles_and_outside_predictions_need_no_refit(copied):
    table = generated.fires()
    rows = [
        f"{fire},{world},{risk}"
        for world, warming in {"observed": 0, "past": -1.5, "future": 3}.items()
        for fire, risk in zip(table["fire"], generated.true_risk(table, warming), strict=True)
    ]
    (copied.root / "data/raw/theirs.csv").write_text("\n".join(["id,world,probability", *rows]))
    before = copied.results()["worlds"]["past"]["risk_ratio"]
    study = {"title": "${oops} <script>", "predictions": {"theirs": "data/raw/theirs.csv"}}
    copied.add_fires(study=study, candidates=3, replicates=2)
    copied.run("attribute", "diagnose", "report")
    assert copied.results()["worlds"]["past"]["risk_ratio"] == before
    assert copied.load("verdicts").of("past", "theirs") == "caution"
    page = (copied.root / "data/fires/report/report.html").read_text(encoding="utf-8")
    assert "${oops} &lt;script&gt;" in page


@pytest.mark.parametrize(
    ("danger", "edited", "old", "new"),
    [
        ("from helpers import POWER", "helpers.py", "POWER = 1", "POWER = 2.0"),
        # No import shows this one, so only the hashes of the features can.
        ("POWER = float(open('power.txt').read())", "power.txt", "1", "2"),
    ],
)
def test_new_features_never_meet_old_predictions_or_replicates(workspace, danger, edited, old, new):
    files = {"helpers.py": "POWER = 1", "power.txt": "1"}
    files["indices.py"] = f"{danger}\ndef danger(wind): return wind ** POWER\n"
    for name, text in files.items():
        (workspace.root / name).write_text(text)
    derived = {"danger": {"function": "indices.danger", "columns": ["wind"]}}
    study = {"derived": derived, "predictors": ["temperature", "danger", "fuel"]}
    workspace.add_fires(study=study, learners=["logistic"], replicates=1)

    def run(pipelines):
        try:
            with chdir(workspace.root):
                workspace.run(*pipelines.split(","))
        finally:  # each `kedro run` imports them afresh
            for module in ("indices", "helpers"):
                sys.modules.pop(module, None)

    run("ingest,features,train,simulate")
    before = workspace.load("simulation").records
    (workspace.root / edited).write_text(files[edited].replace(old, new))
    with pytest.raises(ClickException, match=r"were made from .*\nRun: .*train"):
        run("ingest,features,attribute")
    run("ingest,features,train,simulate")
    assert len(list(workspace.root.glob("data/fires/simulate/replicates/*"))) == 2
    assert not workspace.load("simulation").records["auc"].equals(before["auc"])


def test_edited_replicates_are_run_again(copied):
    honest = copied.load("simulation").records
    path = next(copied.root.glob("data/fires/simulate/replicates/*/*.parquet"))
    pd.read_parquet(path).assign(log_error=0.0).to_parquet(path)
    copied.run("simulate")
    pd.testing.assert_frame_equal(copied.load("simulation").records, honest)
