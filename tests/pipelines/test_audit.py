"""The record of what was tried."""

import shutil
from contextlib import chdir

import pytest
from click import ClickException

import generated
from butfor import api
from butfor.record.content import are_alike, content_hash, sketch
from forging import edit, rewrite_ledger

FITTED = ("ingest", "features", "train", "attribute")


def audit(workspace, study="fires"):
    return workspace.butfor("audit", "--env", study).output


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

    trail = audit(copied)
    assert "4 runs of 2 variants" in trail
    assert "disguised  ingest, features  failed\n  reason: Too few blocks" in trail
    assert "study.worlds.past.warming was -3.0, is -1.5" in trail
    ratios = [
        copied.load("attribution", env).headline["risk_ratio"][0] for env in ("fires", "disguised")
    ]
    assert f"past: {ratios[0]:.3f} to {ratios[1]:.3f} in 2 variants" in trail
    assert "WARNING" not in trail

    edit(copied.root / "data/ledger.jsonl", '"disguised"', '"innocent"')
    assert "The ledger was altered" in audit(copied)


def test_an_emptied_ledger_is_a_gap_that_mlflow_fills(copied):
    copied.add_fires("other", seed=1, learners=["logistic"]).run(*FITTED, env="other")
    (copied.root / "data/ledger.jsonl").write_text("")
    assert "lacks the run that made" in copied.butfor("verify", "--env", "fires").output
    assert "2 runs of 2 variants" in audit(copied)
    assert "WARNING: the record has a gap. MLflow holds a run" in audit(copied)
    copied.run("report")
    history = copied.results()["history"]
    assert (history["variants"], history["intact"]) == (2, False)
    assert history["worlds"]["past"]["variants"] == 2
    page = (copied.root / "data/fires/report/report.html").read_text(encoding="utf-8")
    assert "The record of the analyses tried has gaps" in page


def test_without_mlflow_the_stored_results_show_the_gap(copied):
    shutil.rmtree(copied.root / "mlruns")
    (copied.root / "data/ledger.jsonl").unlink()
    assert "Stored results come from a run that the ledger lacks" in audit(copied)


def test_a_ledger_rewritten_with_another_headline_contradicts_both(copied):
    other = {"past": {"estimate": 9, "lower": 8, "upper": 10}}
    rewrite_ledger(
        copied.root, lambda line: line | ({"headline": other} if "headline" in line else {})
    )
    assert "MLflow and the ledger give one run different headlines" in audit(copied)
    shutil.rmtree(copied.root / "mlruns")
    assert "A stored headline is not in the ledger" in audit(copied)


def test_a_table_saved_again_under_another_name_is_recognised(copied):
    path = copied.root / "data/raw/again.csv"
    generated.fires().iloc[::-1].to_csv(path, index=False, sep=";", lineterminator="\r\n")
    copied.write_study("again", {"study": generated.study(table="data/raw/again.csv")})
    assert "1 run of 1 variant" in audit(copied, "again")
    generated.fires(seed=1).to_csv(path, index=False)
    assert "0 runs of 0 variants" in audit(copied, "again")


@pytest.mark.parametrize(
    "disguise",
    [
        lambda table: table.iloc[100:],
        lambda table: table.drop(columns="fuel"),
        lambda table: table.assign(note="x", gust=table["wind"] * 2),
        lambda table: table.rename(columns=str.upper).iloc[:, ::-1],
    ],
)
def test_small_edits_do_not_hide_a_table(disguise):
    table = generated.fires()
    assert are_alike(sketch(table, placing=["date"]), sketch(disguise(table), placing=["date"]))


def test_two_stations_on_the_same_days_are_two_tables():
    one, other = (generated.fires(seed=n)[["wind"]].assign(day=range(1500)) for n in (0, 1))
    assert not are_alike(sketch(one, placing=["day"]), sketch(other, placing=["day"]))


def test_renamed_columns_are_other_data():
    table = generated.fires()
    swapped = table.rename(columns={"wind": "humidity", "humidity": "wind"})
    assert content_hash(table) == content_hash(table.copy()) != content_hash(swapped)


def test_python_runs_enter_the_ledger_and_other_kinds_are_no_variants(copied):
    copied.run("forecast", forecast={"cutoff": 2017})
    copied.run("ingest", study={"block_years": 2})
    with chdir(copied.root / "notebooks"):
        small = generated.SMALL | {"learners": ["logistic"]}
        result = api.attribute(generated.fires(), generated.study(), **small)
    assert (result.results["history"]["runs"], result.results["history"]["variants"]) == (4, 2)
    ratio = result.results["worlds"]["past"]["risk_ratio"]["estimate"]
    assert f"past: RR {ratio:.3f}" in audit(copied).partition("(from Python)")[2]
