"""report.html and its annex. The tables here are of text, and read from the answers."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from butfor.answers.interval import Interval, ends
from butfor.kinds.deaths.attribution import lead_part
from butfor.kinds.deaths.burden import SIDES, SOURCES
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.kinds.deaths.parts import FOCUS, Part
from butfor.kinds.deaths.report.opening import cause, notes, told, when
from butfor.kinds.deaths.self_test import scores_of
from butfor.kinds.deaths.truths import TRUTHS
from butfor.report.names import label_of
from butfor.report.numbers import as_cell, count, in_cell, percent, ratio, roughly, stated
from butfor.report.words import Words, capital

MOST_IN_REPORT = 12  # rows of a table; the annex has the rest
_FIGURES = {"heat": "Heat", "cold": "Cold", "spell": "Worst fortnight", "total": "Total"}
_CHOICES = {
    "title": "Specification",
    "percentiles": "Knots, in percentiles",
    "search": "Minimum sought between",
    "time_df": "Degrees of freedom a year",
    "deaths": "Counted",
}


def context_of(findings: DeathsFindings) -> dict[str, Any]:
    study, parts = findings.settings.study, findings.accounts.in_order(findings.settings.study)
    spans, groups = [p for p in parts if not p.by], [p for p in parts if p.by]
    general = [each for each in findings.answers if not (each.world or each.part)]
    return dict(
        noun=study.noun,
        most=MOST_IN_REPORT,
        totals=_totals(findings, spans),
        effects=_effects(findings, ((world, part) for world in study.worlds for part in spans)),
        group_totals=_totals(findings, groups),
        groups=_effects(findings, ((world, part) for world in study.worlds for part in groups)),
        emitters=_effects(findings, _emitters(findings, spans)),
        landmarks={a.quantity: "withheld" if a.withheld else stated(a) for a in general},
        doubts=_doubts(findings),
        notes={capital(cause(findings, world)): notes(findings, world) for world in study.worlds},
        places=_places(findings),
        **({} if study.curves else _of_the_fit(findings)),
    )


def _label(findings: DeathsFindings, part: Part) -> str:
    study, period = findings.settings.study, capital(when(findings, part.episode))
    if part.by == FOCUS:
        return f"Days as severe as {study.focus}\n{period}"
    if part.by:
        return f"{capital(Words(study).name(part.by))}: {part.level}\n{period}"
    return f"{part.emitter}\n{period}" if part.emitter else period


def _totals(findings: DeathsFindings, parts: list[Part]) -> pd.DataFrame:
    noun, events = findings.settings.study.noun, findings.accounts.parts["events"]
    return pd.DataFrame(
        {"For": _label(findings, part), f"All {noun}": count(events[part.name()])}
        | {
            f"From {s}": as_cell(told(findings.answers.get(f"{s}_total", "", part.name())))
            for s in SIDES
        }
        for part in parts
    )


def _effects(findings: DeathsFindings, asked: Iterable[tuple[str, Part]]) -> pd.DataFrame:
    side, rows = findings.settings.study.side, []
    columns = {
        "Heat": ("attributable", "heat"),
        f"Share of {side}": ("share", side),
        "Cold": ("attributable", "cold"),
        "Net": ("attributable", ""),
    }
    for world, part in asked:
        found = {n: findings.answers.get(q, world, part.name(s)) for n, (q, s) in columns.items()}
        lead = found[capital(side)]
        rows.append(
            {"World": f"Due to {cause(findings, world)}", "For": _label(findings, part)}
            | {name: as_cell(told(each)) for name, each in found.items()}
            | {"Verdict": lead.verdict if lead else ""}
        )
    return pd.DataFrame(rows)


def _emitters(findings: DeathsFindings, parts: list[Part]) -> Iterable[tuple[str, Part]]:
    """The largest first. One emitter alone is its world, and needs no table of its own."""
    for world in findings.settings.study.worlds:
        names = findings.warmings.emitters(world).mean().sort_values(ascending=False).index
        if len(names) > 1:
            yield from ((world, part._replace(emitter=name)) for part in parts for name in names)


def _doubts(findings: DeathsFindings) -> pd.DataFrame:
    study, table = findings.settings.study, findings.accounts.doubts
    own = table[table["part"] == lead_part(study).name(study.side)].set_index("world")
    shares = own[list(SOURCES)].map(percent, decimals=0).rename(columns=capital)
    return shares.rename(index=lambda w: capital(cause(findings, w))).reset_index(names="Due to")


def _places(findings: DeathsFindings) -> pd.DataFrame:
    study = findings.settings.study
    table = findings.accounts.places.sort_values("deaths", ascending=False, kind="stable")
    shown = {
        "Place": table["place"].map(findings.place_names),
        f"All {study.noun}": table["deaths"].map(count),
    }
    why = cause(findings, next(iter(study.worlds)))
    titles = {f"{study.side}_total": f"From {study.side}", "attributable": f"Due to {why}"}
    for name, title in titles.items():
        shown[title] = [in_cell(Interval(*row), roughly) for row in table[ends(name)].to_numpy()]
    return pd.DataFrame(shown)


def _of_the_fit(findings: DeathsFindings) -> dict[str, object]:
    found, words = findings.diagnostics, Words(findings.settings.study)
    sizes = found.missed.set_index(["suspect", "learner"]).map(percent, decimals=0)
    missed = (sizes["missed"] + "\nat least " + sizes["missed_lower"]).unstack(sort=False)
    missed = missed.rename(index=lambda name: capital(words.name(name)), columns=label_of)
    trials = pd.concat([findings.replicates, findings.replicates.assign(truth="All")])
    scores = scores_of(trials, ["truth", "figure"]).map(percent, decimals=0).astype("str")
    tested = (scores["coverage"] + "\nerror " + scores["error"]).unstack(sort=False)
    lags = found.lags.query("side == 'heat'").set_index("lag").drop(columns="side")
    soon = lags.loc[:3, "relative_risk"].idxmax()
    return {
        "borrowers": found.borrowers.replace({"place": findings.place_names}),
        "missed": missed.reset_index(names="Suspect"),
        "tested": tested.rename(index=TRUTHS, columns=_FIGURES).reset_index(names="Truth"),
        "harvesting": [(lag, *map(ratio, lags.loc[lag])) for lag in (soon, lags.index[-1])],
        "specifications": found.specifications[list(_CHOICES)].rename(columns=_CHOICES),
    }
