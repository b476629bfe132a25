"""From an emitter, through a study of the weather, to deaths and to fires."""

import re
import shutil

import numpy as np
import pytest
from click import ClickException

import generated
import harm
import mortality
from butfor.answers.interval import Interval
from butfor.answers.table import Answer, Answers
from butfor.climate.builtin import human_warming
from butfor.errors import ButforError
from samples import made, settings_for
from weather_records import HEAT, yearly_heat
from workspaces import Workspace

WORLDS = {
    "preindustrial": {"warming": {"study": "heat"}},
    "firm": {"title": "world without <Acme>", "emitter": {"gt_co2": 20, "until": 2004}},
}


def city():
    days = harm.city(5).assign(people=1e7)
    return days.assign(deaths=np.random.default_rng(0).poisson(harm.expected_deaths(days)))


def response(estimate, error, verdict="supported", hazard="heat"):
    interval = Interval(estimate, estimate - 1.96 * error, estimate + 1.96 * error)
    draws = interval.draws(0.95, np.random.default_rng(0))
    where = "preindustrial", hazard, "weighted"
    return {"heat": Answers([Answer("response", interval, "", "", verdict, *where, draws=draws)])}


def deaths(links, worlds=WORLDS):
    study = mortality.study(worlds=worlds)
    return mortality.answers(city(), study, links=links).headlines


def test_a_certain_response_is_that_multiple_of_the_global_warming():
    linked = deaths(response(2, 1e-9))["preindustrial"].interval
    size = -2 * human_warming(range(2005, 2010)).mean()
    given = deaths({}, {"past": {"warming": size}})["past"].interval
    assert linked == pytest.approx(given, rel=0.02)


def test_the_doubt_of_every_link_widens_the_interval():
    sure, unsure = deaths(response(1, 1e-9)), deaths(response(1, 0.7))
    assert sure["preindustrial"].interval.lower > 0 > unsure["preindustrial"].interval.lower
    assert unsure["firm"].interval.estimate == pytest.approx(sure["firm"].interval.estimate)
    whole, part = (sure[w].interval.upper / sure[w].interval.estimate for w in WORLDS)
    assert part > whole + 0.3  # of how much CO2 warms


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (response(1, 0.1, "unsupported"), "study 'heat' is `unsupported`"),
        (response(1, 0.1, hazard="cold"), "study 'heat' gives no warming"),
    ],
)
def test_a_source_that_gives_nothing_to_build_on_is_refused(links, message):
    with pytest.raises(ButforError, match=message):
        deaths(links)


@pytest.mark.parametrize(("error", "may_be_none"), [(0.1, False), (0.55, True)])
def test_fires_take_the_response_with_its_doubt(error, may_be_none):
    table, settings = generated.fires(6000), settings_for({"worlds": WORLDS})
    links = response(1, error, "caution")
    worlds, answer, verdicts = made(
        "impacts", table, settings, "worlds", "answer", "verdicts", linked=links
    )
    cooling = human_warming(table["date"].dt.year)
    assert worlds.scenarios["mean_warming"]["preindustrial"] == pytest.approx(-cooling.mean())
    found = answer.totals.set_index("world").loc["preindustrial"]
    true = generated.true_risk(table).mean() / generated.true_risk(table, -cooling).mean()
    assert found["risk_ratio_lower"] < true < found["risk_ratio_upper"]
    assert (found["risk_ratio_lower"] < 1) == may_be_none
    assert verdicts.checks.query("check == 'linked'")["status"].tolist() == ["caution"] * 2


@pytest.fixture(scope="module")
def chained(empty_workspace, tmp_path_factory):
    root = shutil.copytree(empty_workspace.root, tmp_path_factory.mktemp("chain") / "workspace")
    yearly_heat(scale=0.6).to_csv(root / "data/raw/heat.csv", index=False)
    city().to_csv(root / "data/raw/city.csv", index=False)
    workspace = Workspace(root).add_fires(study={"worlds": WORLDS})
    weather = HEAT | {"kind": "extremes", "table": "data/raw/heat.csv", "region": "CNA"}
    workspace.write_study("heat", {"study": weather, "effort": "quick", "workers": 1})
    episodes = {"july": {"from": "2006-07-01", "to": "2006-07-31"}}
    study = mortality.study(table="data/raw/city.csv", worlds=WORLDS, episodes=episodes)
    workspace.write_study("city", {"study": study} | generated.SMALL)
    for name in ("heat", "city", "fires"):
        workspace.run(env=name)
    return workspace


@pytest.mark.parametrize("name", ["city", "fires"])
def test_the_first_page_shows_each_link_and_its_share_of_the_doubt(chained, name):
    page = (chained.root / f"data/{name}/report/report.html").read_text(encoding="utf-8")
    shares = [int(each) for each in re.findall(r"(\d+)% of the doubt", page)]
    assert len(shares) == 3
    assert sum(shares) == pytest.approx(100, abs=1)
    assert "&lt;Acme&gt; had warmed it by 0.0090 °C" in page


def test_the_deaths_are_shared_out_in_one_sentence(chained):
    page = (chained.root / "data/city/report/report.html").read_text(encoding="utf-8")
    number = r"\S+ \(\S+ to \S+\)"
    assert re.search(
        f"Of {number} heat deaths from 1 to 31 July 2006, {number} were due to human-induced "
        f"warming, and {number} to &lt;Acme&gt;",
        page,
    )
    july = chained.results("city")["worlds"]["firm"]["episodes"]["july"]
    assert july["excess"]["estimate"] == pytest.approx(july["heat_total"]["estimate"], rel=0.3)


def test_the_bundle_verifies_both_studies_and_a_changed_record_is_refused(chained, tmp_path):
    workspace = Workspace(shutil.copytree(chained.root, tmp_path / "copy"))
    assert workspace.butfor("bundle", "b.zip", "--env", "city").exit_code == 0
    done = workspace.butfor("verify", "b.zip")
    assert (done.exit_code, done.output.count("the same answers")) == (0, 2), done.output
    yearly_heat(1).to_csv(workspace.root / "data/raw/heat.csv", index=False)
    with pytest.raises(ClickException, match=r"'heat'.*heat\.csv was changed"):
        workspace.run(env="city")
