"""Small findings for the report's tests, each made once."""

import html
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from butfor.answers.interval import Interval
from butfor.answers.table import Answers
from butfor.kinds import kind_named
from butfor.kinds.impacts.audit.selection import compare_metrics
from butfor.kinds.impacts.estimate import with_attributable_fraction
from butfor.kinds.impacts.simulation_summary import summarise
from butfor.report.drawing import png
from butfor.report.provenance import History, Provenance, Range
from butfor.study.settings import Settings
from generated import SMALL, fires, study, true_risk
from samples import made

SCRIPT = "<script>alert(1)</script>"
MATH = r"$\nosuchcommand{$ [/red]"
FORMULA = "=SUM(A1)"

HISTORY = History(
    runs=7,
    variants=4,
    ranges=[
        Range("past", "risk_ratio", "large fires", "times", 3, 0, 1.011, 3.21),
        Range("old", "risk_ratio", "large fires", "times", 1, 1, 1.011, 1.011),
    ],
)
PROVENANCE = Provenance(
    "fires", {"data/raw/fires.csv": "ab" * 32}, "cd" * 32, {"numpy": "2.0"}, "kedro run", HISTORY
)


def page_of(findings, provenance=PROVENANCE, kind="impacts"):
    """The report and its annex, with a blank for each figure, which is far quicker to draw."""
    report = kind_named(kind).report
    blanks = dict.fromkeys(report.figures, png(Figure, (1, 1)))
    return "".join(report.page(findings, provenance, **blanks))


def text_of(markup):
    """As a reader sees it."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def section(page, name):
    return text_of(re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0])


@cache
def drawn(findings):
    """The figures of `bare`, or of another case."""
    return kind_named("impacts").report.draw(findings())


def findings_of(table, study, *, worlds=None, outside=None, **settings):
    parsed = Settings.model_validate({"study": study, **SMALL, **settings})
    return made(
        "impacts", table, parsed, world_tables=worlds or {}, outside_predictions=outside or {}
    )


@cache
def usual():
    """A world that holds and one too hot to, outside predictions, gaps, and awkward names."""
    table = fires(2500).assign(fire=lambda rows: FORMULA + rows["fire"])
    table.loc[:29, "wind"] = np.nan
    table.loc[30:39, "temperature"] = np.nan
    table.loc[(table["date"] < "2012") & (table["fuel"] == "grass"), "fuel"] = SCRIPT
    worlds = {
        "past": {"title": MATH, "warming": -1.5, "range": [0.6, 1.5]},
        "furnace": {"title": SCRIPT, "warming": 19},
    }
    known = fires(2500)
    outside = pd.concat(
        table[["fire"]].assign(world=world, probability=true_risk(known, warming))
        for world, warming in [("observed", 0), ("past", -1.5), ("furnace", 19)]
    )
    described = study(title=f"{SCRIPT} {MATH}", worlds=worlds)
    return findings_of(table, described, outside={"rival": outside}, replicates=1)


@cache
def bare():
    """Five events, one learner, no temperature, and a supplied world of another hazard."""
    table = fires(300).assign(large=lambda rows: (rows.index % 60 == 0).astype(int))
    described = study(
        hazard="landslide",
        weather=None,
        predictors=["wind", "fuel"],
        worlds={"windy": {"is": "warmer"}},
    )
    windy = table.assign(wind=table["wind"] + 2)
    return findings_of(table, described, worlds={"windy": windy}, learners=["logistic"])


def worded(findings):
    """The findings, had the study given its words."""
    written = findings.settings.stored()
    written["study"]["event"] |= {"label": "a large fire"}
    written["study"] |= {
        "row": "fire",
        "labels": {"wind": "wind speed", "temperature": "heat of the day"},
        "source": "A forest service",
        "licence": "CC0",
    }
    return replace(findings, settings=Settings.model_validate(written))


def with_ratio(findings, world, estimate, lower, upper, *, verdict="supported"):
    """The findings, had every learner given this ratio in every scenario of the world."""

    def changed(table):
        table = table.copy()
        chosen = table["world"] if "world" in table else table["scenario"].str.split("/").str[0]
        for end, value in [("", estimate), ("_lower", lower), ("_upper", upper)]:
            table.loc[chosen == world, table.filter(regex=f"risk_ratio{end}$").columns] = value
        return with_attributable_fraction(table)

    def restated(answer):
        ratio = np.array([estimate, lower, upper], float)
        with np.errstate(divide="ignore"):
            new = {"risk_ratio": ratio, "sampling_risk_ratio": ratio, "far": 1 - 1 / ratio}
        interval = Interval(*map(float, new.get(answer.quantity, answer.interval)))
        return (
            replace(answer, interval=interval, verdict=verdict) if answer.world == world else answer
        )

    attribution, physical = findings.attribution, findings.claims.physical_range.copy()
    ends = ["smallest", "largest", "lower", "upper"]
    physical.loc[physical["world"] == world, ends] = estimate, estimate, lower, upper
    verdicts = findings.verdicts.verdicts.copy()
    verdicts.loc[verdicts["world"] == world, "verdict"] = verdict
    return replace(
        findings,
        attribution=replace(
            attribution,
            headline=changed(attribution.headline),
            estimates=changed(attribution.estimates),
        ),
        answers=Answers(map(restated, findings.answers)),
        claims=replace(findings.claims, physical_range=physical),
        verdicts=replace(findings.verdicts, verdicts=verdicts),
    )


def with_replicates(findings, count, *, failures=()):
    """The findings with their one replicate repeated under noise, which is quicker than fitting."""
    rng = np.random.default_rng(0)
    once = findings.simulation.records.query("replicate == 0")
    records = pd.concat([once.assign(replicate=n) for n in range(count)], ignore_index=True)
    noisy = records.filter(regex="error|auc|brier").columns
    records[noisy] *= rng.lognormal(0, 0.1, (len(records), len(noisy)))
    records["covered"] *= rng.random(len(records)) < 0.9
    simulation = summarise([records, pd.DataFrame(list(failures))])
    return replace(
        findings,
        settings=findings.settings.model_copy(update={"replicates": count}),
        simulation=simulation,
        selection=compare_metrics(simulation),
    )
