"""The record of what was tried."""

import hashlib
import json
import shutil
from contextlib import chdir
from dataclasses import replace

import pytest
from click import ClickException

import generated
from butfor import api
from butfor.record.content import are_alike, content_hash, sketch
from butfor.record.ledger import Ledger
from forging import edit, rewrite_ledger
from workspaces import WIND


def audit(workspace, study="wind"):
    return workspace.butfor("audit", "--env", study).output


def reported_again(workspace):
    workspace.run("round", env="wind")
    page = (workspace.root / "data/wind/report/report.html").read_text(encoding="utf-8")
    return workspace.results("wind")["history"], page


def from_python(workspace, table, **study):
    with chdir(workspace.root / "notebooks"):
        return api.run("mean", table, WIND | study)


def test_the_audit_lists_every_run_on_the_table_whatever_became_of_it(wind):
    wind.add_wind("disguised", file="renamed.csv", power=2).run(env="disguised")
    with pytest.raises(ClickException):
        wind.run("round", env="disguised", power=3)
    assert reported_again(wind)[0]["variants"] == 2
    shutil.rmtree(wind.root / "mlruns")

    trail = audit(wind)
    assert "4 runs of 2 variants" in trail
    assert "disguised  round  failed\n  reason: The results of `average`" in trail
    assert "power was 2, is 1" in trail
    squares = (generated.fires()["wind"] ** 2).mean()
    assert f"all, wind, mean: 12.2 to {squares:.1f} km/h, in 2 variants" in trail
    assert "WARNING" not in trail

    edit(wind.root / "data/ledger.jsonl", '"disguised"', '"innocent"')
    assert "The ledger was altered" in audit(wind)


def test_other_questions_have_their_own_range_and_withheld_numbers_are_marked(wind):
    from_python(wind, generated.fires(), column="humidity", units="%")
    from_python(wind, generated.fires()[:90])
    history, page = reported_again(wind)
    assert history["worlds"]["all"].items() >= {"variants": 2, "outcome": "wind"}.items()
    assert [each["outcome"] for each in history["questions"]] == ["wind", "humidity"]
    assert "km/h, in 2 variants, 1 of them withheld as unsupported" in page
    assert "), withheld as unsupported" in audit(wind)


def test_an_emptied_ledger_is_a_gap_that_mlflow_fills(wind):
    wind.add_wind("other", power=2).run(env="other")
    (wind.root / "data/ledger.jsonl").write_text("")
    assert "lacks the run that made" in wind.butfor("verify", "--env", "wind").output
    assert "2 runs of 2 variants" in audit(wind)
    assert "WARNING: the record has a gap. MLflow holds a run" in audit(wind)
    history, page = reported_again(wind)
    assert (history["variants"], history["intact"]) == (2, False)
    assert history["worlds"]["all"]["variants"] == 2
    assert "The record of the analyses tried has gaps" in page
    assert wind.butfor("verify", "--env", "wind").exit_code == 0


def test_without_mlflow_the_stored_results_show_the_gap(wind):
    shutil.rmtree(wind.root / "mlruns")
    (wind.root / "data/ledger.jsonl").unlink()
    assert "Stored results come from a run that the ledger lacks" in audit(wind)


def test_a_ledger_rewritten_with_another_headline_contradicts_both(wind):
    other = {"all": {"estimate": 9, "lower": 8, "upper": 10}}
    rewrite_ledger(
        wind.root, lambda line: line | ({"headline": other} if "headline" in line else {})
    )
    assert "MLflow and the ledger give one run different headlines" in audit(wind)
    shutil.rmtree(wind.root / "mlruns")
    assert "A stored headline is not in the ledger" in audit(wind)


@pytest.mark.parametrize("as_in_0_2_0", [False, True])
def test_half_a_line_is_no_tampering_and_hides_none(wind, as_in_0_2_0):
    path, torn = wind.root / "data/ledger.jsonl", b'{"format": 2, "run": "0a1'
    path.write_bytes(path.read_bytes() + torn)
    if as_in_0_2_0:
        line = {"run": "0a2", "time": "", "previous": hashlib.sha256(torn).hexdigest()}
        path.write_bytes(path.read_bytes() + f"\n{json.dumps(line)}\n".encode())
    history, page = reported_again(wind)
    assert history["intact"]
    assert "altered" not in page + audit(wind)
    wind.butfor("bundle", "--env", "wind")
    assert wind.butfor("verify", "wind.zip").exit_code == 0

    lines = path.read_bytes().splitlines()
    path.write_bytes(b"\n".join([*lines[:2], lines[2][:40], *lines[3:]]))
    assert Ledger(wind.root).broken_lines() == [4]


def test_a_table_saved_again_under_another_name_is_recognised(wind):
    path = wind.add_wind("again", file="again.csv").root / "data/raw/again.csv"
    generated.fires().iloc[::-1].to_csv(path, index=False, sep=";", lineterminator="\r\n")
    assert "1 run of 1 variant" in audit(wind, "again")
    generated.fires(seed=1).to_csv(path, index=False)
    assert "0 runs of 0 variants" in audit(wind, "again")


def test_every_run_from_python_is_counted_even_if_it_is_cut_off_the_ledger(wind):
    table, ledger = generated.fires(), wind.root / "data/ledger.jsonl"
    before = ledger.read_bytes()
    from_python(wind, table.query("fuel == 'pine'")[["date", "wind"]])
    from_python(wind, table[["date", "wind"]].assign(wind=table["wind"] / 3.6))
    last = from_python(wind, generated.fires(seed=1)[["date", "wind"]])
    assert last.results["history"]["other_runs"] == 3
    runs = wind.mlflow_runs("from_python")
    assert [run.info.status for run in runs] == ["FINISHED"] * 3
    assert runs[0].data.metrics["mean.all"] == last.results["answers"][0]["estimate"]
    assert "3 runs of 3 variants" in audit(wind)
    assert "And 1 run on other tables: (from Python)" in audit(wind)

    ledger.write_bytes(before)
    history, page = reported_again(wind)
    assert (history["variants"], history["other_runs"], history["intact"]) == (3, 1, False)
    assert "also holds 1 run on other data" in page


def test_another_kind_is_a_run_and_no_variant(wind):
    wind.add_fires(forecast={"cutoff": 2017}, learners=["logistic"]).run("forecast")
    assert "2 runs of 1 variant" in audit(wind)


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


def test_a_run_of_another_kind_is_told_by_its_kind_and_not_key_by_key(wind):
    run, ledger = wind.results("wind")["provenance"]["run"], Ledger(wind.root)
    (own,) = (entry for entry in ledger.entries() if entry.run == run)
    ledger.enter(replace(own, run="other", kind="extremes", settings={"study": {"hazard": "heat"}}))
    differing = [line for line in audit(wind).splitlines() if "differs" in line]
    assert differing == ["  differs: it was of the kind `extremes`"]
