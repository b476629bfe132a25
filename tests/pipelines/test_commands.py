import shutil
from contextlib import chdir

import pandas as pd
import pytest
from click import ClickException
from click.testing import CliRunner

import generated
from butfor.commands import main
from forging import edit, mend_manifests


def butfor(folder, *arguments):
    with chdir(folder):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)


def verify(workspace, *options):
    return butfor(workspace.root, "verify", "--env", "fires", *options)


def test_honest_results_verify_without_mlflow(copied):
    shutil.rmtree(copied.root / "mlruns")
    result = verify(copied, "--refit")
    assert result.exit_code == 0, result.output
    assert not (copied.root / "mlruns").exists()


def test_results_made_with_params_verify(copied):
    copied.run("simulate", "report", replicates=1)
    assert verify(copied).exit_code == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("data/raw/fires.csv", "pine", "grass"),
        ("conf/fires/parameters.yml", "warming: 3", "warming: 4"),
        ("data/fires/report/results.json", '"estimate": 1.', '"estimate": 2.'),
        ("data/fires/report/report.html", "Generated", "Real"),
    ],
)
def test_an_edited_file_fails_by_name(copied, name, old, new):
    edit(copied.root / name, old, new)
    result = verify(copied)
    assert result.exit_code == 1
    assert name in result.output


def test_edited_predictions_fail_even_behind_a_forged_hash(copied):
    path = copied.root / "data/fires/train/predictions.parquet"
    predictions = pd.read_parquet(path)
    predictions.assign(past=predictions["past"] * 0.9).to_parquet(path)
    assert "train/predictions.parquet was changed" in verify(copied).output
    mend_manifests(copied.root)
    result = verify(copied)
    assert result.exit_code == 1
    assert "data/fires/attribute has headline." in result.output


def test_a_report_whose_models_were_since_replaced_fails(copied):
    copied.run("train", seed=1)
    assert "was not made from the `training` that data/fires/train holds" in verify(copied).output


def test_the_audit_lists_every_run_on_the_table_whatever_became_of_it(copied):
    shutil.copy(copied.root / "data/raw/fires.csv", copied.root / "data/raw/renamed.csv")
    study = generated.study(table="data/raw/renamed.csv", worlds={"past": {"warming": -3}})
    copied.write_study("disguised", {"study": study} | generated.SMALL)
    copied.run("ingest", "features", "train", "attribute", env="disguised")
    with pytest.raises(ClickException):
        copied.run("ingest", "features", env="disguised", study={"block_years": 5})
    copied.run("report")
    assert copied.results()["history"]["variants"] == 2
    shutil.rmtree(copied.root / "mlruns")

    trail = butfor(copied.root, "audit", "--env", "fires").output
    assert "4 runs of 2 variants" in trail
    assert "disguised  ingest, features  failed\n  reason: Too few blocks" in trail
    assert "study.worlds.past.warming was -3.0, is -1.5" in trail
    ratios = [
        copied.load("attribution", env).headline["risk_ratio"][0] for env in ("fires", "disguised")
    ]
    assert f"past: {ratios[0]:.3f} to {ratios[1]:.3f} in 2 variants" in trail
    assert "WARNING" not in trail

    edit(copied.root / "data/ledger.jsonl", '"disguised"', '"innocent"')
    assert "the ledger was altered" in butfor(copied.root, "audit", "--env", "fires").output


def test_one_event_gets_a_range(finished):
    row = finished.load("claims").row_claims.query("event and world == 'past'").iloc[0]
    shown = butfor(finished.root, "event", row["id"].lower(), "--env", "fires").output
    assert row["smallest"] < row["largest"]
    assert f"{row['smallest']:.2f} to {row['largest']:.2f}" in shown
    assert "No row in use" in butfor(finished.root, "event", "G1", "--env", "fires").output


def test_new_drafts_a_study_and_overwrites_nothing(tmp_path):
    generated.fires().to_csv(tmp_path / "My Fires.csv", index=False)
    assert butfor(tmp_path, "new", "work", "--table", "My Fires.csv").exit_code == 0
    mine = [tmp_path / "work/conf" / name / "parameters.yml" for name in ("my_fires", "alberta")]
    assert "FILL_IN" in mine[0].read_text()
    for path in mine:
        path.write_text("my work")
    assert "my_fires_2" in butfor(tmp_path, "new", "work", "--table", "My Fires.csv").output
    assert [path.read_text() for path in mine] == ["my work"] * 2

    generated.fires(seed=1).to_csv(tmp_path / "My Fires.csv", index=False)
    assert "exists and differs" in butfor(tmp_path, "new", "work", "--table", "My Fires.csv").output


def test_commands_outside_a_workspace_or_before_a_run_say_so(tmp_path, workspace):
    assert "butfor new DIR" in butfor(tmp_path, "audit").output
    assert "Run: kedro run" in butfor(workspace.root, "verify").output
    assert "Run: kedro run" in butfor(workspace.root, "ui").output
