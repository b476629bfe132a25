"""results.json and the tables. docs/reference/outputs.md describes them."""

from typing import Any

import pandas as pd

from butfor.answers.interval import Interval
from butfor.kinds.extremes import wwa_files
from butfor.kinds.extremes.answers import INTERVAL, TODAY, interval_of, pick
from butfor.kinds.extremes.climate import FURTHER
from butfor.kinds.extremes.emitters import ADDED
from butfor.kinds.extremes.estimates import SAMPLING
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report.wording import Words
from butfor.report.numbers import times
from butfor.report.spreadsheets import csv_text
from butfor.study.checks import reasons

Record = dict[str, Any]
MEMBERS = ("dataset", "model")


def results_of(findings: ExtremesFindings) -> Record:
    study, years = findings.study, findings.years
    sets = {
        fit["dataset"]: _dataset(findings, fit) for fit in findings.observed.fits.to_dict("records")
    }
    own = findings.observed.answers
    return {
        "hazard": study.hazard,
        "method": study.method,
        "units": study.units,
        "index": Words(findings).index,
        "event": {"year": findings.climate.year, "value": findings.main["event"]},
        "settings": findings.settings.model_dump(
            include={"effort", "samples", "replicates", "confidence", "seed"}
        ),
        "rows": {
            "read": len(years),
            "used": findings.observed.fits["years"].sum(),
            "incomplete": (~years["complete"]).sum(),
        },
        "fit": sets[findings.main["dataset"]]["fit"],
        "return_period": None,
        **{name: findings.seen(name)._asdict() for name in _quantities(own, TODAY)},
        "worlds": {world: _world(findings, world) for world in study.worlds},
        "datasets": sets,
        "models": {
            model.pop("model"): model
            | _by_world(findings.ensemble.answers[findings.ensemble.answers["model"] == name])
            for name, model in zip(
                findings.ensemble.models["model"], _records(findings.ensemble.models), strict=True
            )
        },
        "specifications": _count(findings.curve, "specification"),
        "simulation": _records(findings.simulation),
        "places": _count(findings.places, "place")
        | {"discoveries": findings.places.drop_duplicates("place")["is_discovery"].sum()},
    }


def _records(table: pd.DataFrame) -> list[Record]:
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def _quantities(answers: pd.DataFrame, world: str) -> list[str]:
    """But for the fit's own parameters."""
    found = answers.loc[answers["world"] == world, "quantity"].unique()
    return [name for name in found if name not in ("trend", "spread", "shape")]


def _count(answers: pd.DataFrame, by: str) -> Record:
    each = answers.drop_duplicates(by)
    return {"count": len(each), "failed": each["problem"].notna().sum()}


def _by_world(answers: pd.DataFrame) -> Record:
    """One series's answers: those of today, and then `worlds`."""
    nested = {
        world: rows.set_index("quantity")[[*INTERVAL, "failed"]].to_dict("index")
        for world, rows in answers.groupby("world", sort=False)
    }
    return {**nested.pop(TODAY, {}), "worlds": nested}


def _dataset(findings: ExtremesFindings, fit: Record) -> Record:
    study, answers = findings.study, findings.observed.answers
    years = findings.years[findings.years["dataset"] == fit["dataset"]]
    parameters = None
    if not study.counts_days:
        further = {key.removeprefix(FURTHER): fit[key] for key in findings.climate.names[1:]}
        parameters = {
            **{"distribution": study.distribution, "link": study.link, "tail": study.tail},
            **{key: fit[key] for key in ("location", "scale", "shape", "trend", "bound", "aic")},
            "covariates": further,
        }
    return {
        "years": fit["years"],
        "incomplete_years": years.loc[~years["complete"], "year"].tolist(),
        "event": fit["event"],
        "fit": parameters,
        **_by_world(answers[answers["dataset"] == fit["dataset"]]),
    }


def _world(findings: ExtremesFindings, world: str) -> Record:
    words, verdict = Words(findings), findings.verdict(world)
    seen = {
        name: findings.seen(name, world)._asdict()
        for name in _quantities(findings.observed.answers, world)
    }
    seen["risk_ratio"]["text"] = times(findings.seen("risk_ratio", world))
    seen["intensity_change"]["units"] = (
        "percent" if findings.study.link == "scale" else findings.study.units
    )
    synthesis = {
        quantity: {
            f"{group}s_used" if group in MEMBERS else group: len(rows)
            if group in MEMBERS
            else interval_of(rows)._asdict()
            for group, rows in pick(findings.synthesis, quantity, world).groupby(
                "group", sort=False
            )
        }
        for quantity in ("intensity_change", "risk_ratio")
    }
    answer = {"quantity": findings.study.headline, "basis": findings.basis(world)}
    return {
        "title": words.title(world),
        "change": findings.climate.changes[world],
        "question": words.question(world),
        "statement": words.answer(world),
        "answer": None if verdict == "unsupported" else answer | findings.answer(world)._asdict(),
        **seen,
        **(_emitters(findings, world) if world in findings.study.emitters else {}),
        "synthesis": None if findings.basis(world) == "observations" else synthesis,
        "verdict": verdict,
        "reasons": reasons(findings.checks_of(world)),
        "checks": findings.checks_of(world)
        .set_index("check")[["value", "status", "reason"]]
        .to_dict("index"),
    }


def _emitters(findings: ExtremesFindings, world: str) -> Record:
    quantities = (findings.study.headline, "risk_ratio")
    return {
        "sampling": {
            name: findings.answers.interval(name, world, SAMPLING)._asdict() for name in quantities
        },
        ADDED: findings.answers.interval(ADDED, world)._asdict(),
        "emitters": [_plain(each) for each in findings.each_emitter if each["world"] == world],
    }


def _plain(emitter: Record) -> Record:
    return {k: v._asdict() if isinstance(v, Interval) else v for k, v in emitter.items()}


def csv_tables(findings: ExtremesFindings) -> dict[str, str]:
    tables = {
        "series": findings.years.merge(findings.climate.covariates, how="left"),
        "fits": findings.observed.fits,
        "answers": findings.answers.frame(),
        "datasets": findings.observed.answers,
        "specifications": findings.curve,
        "simulation": findings.simulation,
        "checks": findings.checks,
        "models": findings.ensemble.models,
        "synthesis": findings.synthesis,
        "places": findings.places,
    }
    if findings.each_emitter:
        tables["emitters"] = pd.json_normalize(list(map(_plain, findings.each_emitter)), sep="_")
    texts = {name: csv_text(table) for name, table in tables.items()}
    return texts | {f"wwa_{name}": csv_text(table) for name, table in _for_wwa(findings).items()}


def _for_wwa(findings: ExtremesFindings) -> dict[str, pd.DataFrame]:
    if findings.study.counts_days:
        return {}
    changes, link = findings.climate.published_changes, findings.study.link
    tables = {
        "observations": wwa_files.observed_table(findings.observed, changes, link),
        "models": wwa_files.models_table(
            findings.ensemble, changes, link, findings.main["shared_period"]
        ),
    }
    for (world, quantity), rows in findings.synthesis.groupby(["world", "quantity"], sort=False):
        short = "PR" if quantity == "risk_ratio" else "dI"
        tables[f"synthesis_{short}_{world}"] = wwa_files.synthesis_table(rows)
    return tables
