"""A study that takes up another's answers."""

from contextlib import chdir

import pytest
from click import ClickException
from numpy.testing import assert_allclose

import generated
from butfor import api
from butfor.kinds import KINDS
from forging import edit, members, mend_manifests, packed
from workspaces import WIND

STUDY = {"kind": "product", "column": "humidity", "times": "wind"}
TABLE = generated.fires(seed=1)


@pytest.fixture
def linked(wind, monkeypatch):
    monkeypatch.setitem(KINDS, "product", "linked_kind")
    return wind.add_wind("product", table=TABLE, file="own.csv", study=STUDY)


def test_the_draws_pass_on_and_a_new_source_is_a_new_variant(linked):
    linked.run(env="product")
    theirs, own = linked.load("mean_answers", "wind"), linked.load("product_answers", "product")
    expected = TABLE["humidity"].mean() * theirs.headlines["all"].draws
    assert_allclose(own.headlines["all"].draws, expected)
    assert "study 'wind'" in linked.results("product")["provenance"]["inputs"]

    linked.run(env="wind")  # the same again
    assert linked.butfor("bundle", "--env", "product").exit_code == 0
    linked.run(env="wind", power=2)
    assert "study 'wind' was changed" in linked.butfor("bundle", "--env", "product").output
    with linked.session("product") as session, pytest.raises(ClickException, match="study 'wind'"):
        session.run(node_names=["gather_product_findings"])
    linked.run("multiply", env="product")
    assert linked.results("product")["history"]["variants"] == 2


def test_a_choice_among_the_sources_variants_is_disclosed_and_verifies(linked):
    linked.run(env="wind", power=2)
    linked.run(env="product")
    history = linked.results("product")["history"]
    (question,) = history["linked"]["wind"]["questions"]
    assert (history["variants"], history["linked"]["wind"]["variants"]) == (1, 2)
    assert question["smallest"] < question["largest"]
    assert "It builds on one of" in (linked.root / "data/product/report/report.html").read_text()
    linked.run(env="wind", power=2)  # a later run changes nothing that was reported
    linked.butfor("bundle", file := linked.root / "b.zip", "--env", "product")
    assert linked.butfor("verify", file).exit_code == 0


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("absent", "'gale', whose answers this one takes up: There is no study file"),
        ("not run", "'gale', whose .* no finished run.*\nRun: kedro run --env gale"),
        ("of another kind", "'fort_collins', whose .* must be of `mean`"),
        ("stale", "'wind', whose .*wind.csv was changed.\nRun: kedro run --env wind"),
        ("unsupported", "'wind', whose .* `unsupported`"),
    ],
)
def test_a_source_that_cannot_be_built_on_is_refused_by_name(linked, fault, message):
    if fault == "not run":
        linked.add_wind("gale")
    elif fault in ("stale", "unsupported"):
        linked.add_wind(table=generated.fires(50))
    if fault == "unsupported":
        linked.run(env="wind")
    with pytest.raises(ClickException, match=message):
        linked.run(env="product", study={"times": message.split("'")[1]})


def test_a_bundle_holds_the_source_and_verify_works_both_out(linked):
    linked.run(env="product")
    linked.butfor("bundle", file := linked.root / "b.zip", "--env", "product")
    done = linked.butfor("verify", file)
    assert (done.exit_code, done.output.count("the same answers")) == (0, 2), done.output
    held, table = members(file), "data/raw/wind.csv"
    packed(file, held | {table: held[table].replace(b"pine", b"fir")})
    assert f"{table} was changed" in linked.butfor("verify", file).output


def test_forged_draws_fail_although_the_sources_report_is_honest(linked):
    frame = linked.load("mean_answers", "wind").with_draws()
    narrow = frame.assign(draws=[(frame["draws"][0] + frame["estimate"][0]) / 2])
    narrow.to_parquet(linked.root / "data/wind/report/answers.parquet")
    mend_manifests(linked.root)
    linked.run(env="product")
    done = linked.butfor("verify", "--env", "product")
    assert done.exit_code == 1
    assert "data/product/report/results.json has answers.mean all.lower" in done.output


def test_python_takes_it_up_too(linked):
    with chdir(linked.root):
        api.run("product", TABLE, WIND | STUDY).bundle(linked.root / "b.zip")
    edit(linked.root / "data/raw/wind.csv", "pine", "fir")  # the bundle has its own
    done = linked.butfor("verify", "b.zip")
    assert (done.exit_code, done.output.count("the same answers")) == (0, 2), done.output
