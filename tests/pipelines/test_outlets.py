"""Every outlet of every kind gives the one stored answer."""

import html
import json
import re
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import Collection
from matplotlib.lines import Line2D

import generated
import harm
import mortality
import panels
from butfor.kinds import kind_named
from butfor.record.ledger import PATH
from weather_records import HEAT, yearly_heat

ENDS = ["estimate", "lower", "upper"]


def impacts(workspace):
    workspace.add_fires("it").run(env="it")


def forecast(workspace):
    table = generated.fires(6000)
    workspace.add_fires("it", table=table, forecast={"cutoff": "2016-01-01"})
    workspace.run("forecast", env="it")


def deaths(workspace):
    days = harm.city(5).assign(people=1e7)
    days["deaths"] = np.random.default_rng(0).poisson(harm.expected_deaths(days))
    run(workspace, days, mortality.study(), **generated.SMALL)


def extremes(workspace):
    """In degrees Fahrenheit, which are not those that it is fitted in."""
    years = yearly_heat(scale=0.6).eval("tx = 1.8 * tx + 32")
    study = HEAT | {"kind": "extremes", "variable": {"column": "tx", "units": "degF"}}
    run(workspace, years, study, effort="quick", workers=1)


def precursors(workspace):
    (workspace.root / "conf/synthetic").rename(workspace.root / "conf/it")
    workspace.run("heatwave", env="it", **panels.SMALL | {"leads": [1]})


def run(workspace, table, study, **settings):
    table.to_csv(workspace.root / "data/raw/it.csv", index=False)
    workspace.write_study("it", {"study": study | {"table": "data/raw/it.csv"}} | settings)
    workspace.run(env="it")


def text_of(markup):
    return " ".join(html.unescape(re.sub("<.*?>", "", markup)).split())


def is_printed(value, text):
    """To the digits that the text gives: all its decimals, or three of a round number."""
    return any(
        f"{abs(value):,.{len(number.partition('.')[2])}f}" == number
        or f"{float(f'{abs(value):.3g}'):,.0f}" == number != "0"
        for number in re.findall(r"\d[\d,]*\.\d+|\d[\d,]*\d|\d", text)
    )


def drawn(figure):
    lines = [line.get_xydata() for line in figure.findobj(Line2D)]
    for each in figure.findobj(Collection):
        lines += [each.get_offsets(), *(path.vertices for path in each.get_paths())]
    return np.concatenate([np.ravel(each) for each in [[], *lines]])


@pytest.mark.parametrize("ask", [impacts, deaths, extremes, forecast, precursors])
def test_the_outlets_agree(workspace, capsys, ask):
    ask(workspace)
    terminal, kind = " ".join(capsys.readouterr().out.split()), kind_named(ask.__name__)
    folder = workspace.root / "data/it" / kind.report.folder
    gather = kind.producers[kind.named("findings")]
    with workspace.session("it") as session:
        catalog = session.load_context().catalog
        (findings,) = gather.run({n: catalog.load(n) for n in gather.inputs}).values()
    answer = next(iter(findings.answers.headlines.values()))
    assert answer.interval.is_bounded
    assert not answer.withheld

    page = (folder / "report.html").read_text(encoding="utf-8")
    lead = text_of(re.search('<p class="lead">(.*?)</p>', page)[1])
    # A forecast leads with its alarms, and gives its gain in the evidence.
    blocks = map(text_of, page.split("</tr>")) if ask is forecast else [lead]
    scale = 100 if ask is precursors else 1
    assert any(all(is_printed(scale * end, text) for end in answer.interval) for text in blocks)
    assert f'class="card {answer.verdict}"' in page
    assert f"{lead} Verdict: {answer.verdict}" in terminal

    figures = (drawn(resolve_name(name)(findings)) for name in kind.report.figures.values())
    shown = findings.answers.get("auc", answer.world) or answer  # a forecast draws no gain
    assert any(np.isclose(each[:, None], shown.interval).any(axis=0).all() for each in figures)

    results = json.loads((folder / "results.json").read_bytes())
    assert next(row for row in results["answers"] if row["is_headline"]) == answer.row()

    lines = pd.read_json(workspace.root / PATH, lines=True, precise_float=True)
    told = lines["headline"].dropna().iloc[-1][answer.world]
    assert told.items() <= answer.row().items()
    assert {*ENDS, "units", "verdict"} <= set(told)

    (logged,) = (run.data for run in workspace.mlflow_runs("it", "tags.kind = 'run'"))
    names = [[answer.quantity + end, answer.world, answer.part] for end in ("", "_lower", "_upper")]
    assert [logged.metrics[".".join(filter(None, name))] for name in names] == [*answer.interval]
    assert (logged.tags["units"], logged.tags["verdict"]) == (answer.units, answer.verdict)
