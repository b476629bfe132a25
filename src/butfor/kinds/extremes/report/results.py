"""results.json and the tables. docs/reference/outputs.md describes them."""

from typing import Any

import pandas as pd

from butfor.answers.table import Answer
from butfor.kinds.extremes import wwa_files
from butfor.kinds.extremes.answers import INTERVAL, TODAY, pick
from butfor.kinds.extremes.climate import FURTHER
from butfor.kinds.extremes.estimates import BASES, OBSERVATIONS, SAMPLING, in_standard_units
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report.wording import Words
from butfor.report.numbers import times
from butfor.study.checks import reasons

Record = dict[str, Any]
MEMBERS = ("dataset", "model")
PARAMETERS = ("location", "scale", "shape", "trend", "widening", "bound", "aic")


def results_of(findings: ExtremesFindings) -> Record:
    study, years = findings.study, findings.years
    fits, told = findings.observed.fits, {"effort", "samples", "replicates", "confidence", "seed"}
    sets = {fit["dataset"]: _dataset(findings, fit) for fit in fits.to_dict("records")}
    return {
        "hazard": study.hazard,
        "method": study.method,
        "units": study.units,
        "index": Words(findings).index,
        "event": {"year": findings.climate.year, "value": findings.main["event"]},
        "settings": findings.settings.model_dump(include=told),
        "rows": {
            "read": len(years),
            "used": fits["years"].sum(),
            "incomplete": (~years["complete"]).sum(),
        },
        "fit": sets[findings.main["dataset"]]["fit"],
        "return_period": None,
        **_intervals(findings, TODAY),
        "worlds": {world: _world(findings, world) for world in study.worlds},
        "datasets": sets,
        "models": dict(_model(findings, each) for each in _records(findings.ensemble.models)),
        "specifications": _count(findings.curve, "specification"),
        "simulation": _records(findings.simulation),
        "places": _count(findings.places, "place")
        | {"discoveries": findings.places.drop_duplicates("place")["is_discovery"].sum()},
    }


def _records(table: pd.DataFrame) -> list[Record]:
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def _plain(findings: ExtremesFindings, value: Any) -> Any:
    """An answer as an interval in the standard units."""
    is_answer = isinstance(value, Answer)
    return in_standard_units(value, findings.study)._asdict() if is_answer else value


def _intervals(findings: ExtremesFindings, world: str, part: str = "") -> Record:
    """By quantity: the observations' own, where there is such a row."""
    own = [each for each in findings.answers if (each.world, each.part) == (world, part)]
    own.sort(key=lambda each: each.basis == OBSERVATIONS)
    return {each.quantity: _plain(findings, each) for each in own}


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


def _model(findings: ExtremesFindings, row: Record) -> tuple[str, Record]:
    name, answers = row.pop("model"), findings.ensemble.answers
    return name, row | _by_world(answers[answers["model"] == name])


def _dataset(findings: ExtremesFindings, fit: Record) -> Record:
    study, answers = findings.study, findings.observed.answers
    parameters = None
    if not study.counts_days:
        further = {key.removeprefix(FURTHER): fit[key] for key in fit if key.startswith(FURTHER)}
        parameters = {
            **{"distribution": study.distribution, "link": study.link, "tail": study.tail},
            **{key: fit[key] for key in PARAMETERS},
            "covariates": further,
        }
    return {
        "years": fit["years"],
        "incomplete_years": findings.gaps_of(fit["dataset"]).tolist(),
        "event": fit["event"],
        "fit": parameters,
        **_by_world(answers[answers["dataset"] == fit["dataset"]]),
    }


def _world(findings: ExtremesFindings, world: str) -> Record:
    study, words, answers = findings.study, Words(findings), findings.answers
    lead, seen = answers.headlines[world], _intervals(findings, world)
    seen["risk_ratio"]["text"] = times(answers.interval("risk_ratio", world, "", OBSERVATIONS))
    seen["intensity_change"]["units"] = study.change_units
    units = lead.units if study.counts_days else study.change_units
    answer = {"quantity": lead.quantity, "basis": lead.basis, "units": units}
    ratio, checks = answers.interval("risk_ratio", world), findings.checks_of(world)
    compared = dict.fromkeys([lead.quantity, "intensity_change", "risk_ratio"])
    synthesis = {name: _synthesis(findings, name, world) for name in compared}
    if world in study.emitters:
        own = [each for each in _emitters(findings) if each["world"] == world]
        seen |= {"sampling": _intervals(findings, world, SAMPLING), "emitters": own}
    return {
        "title": words.title(world),
        "change": findings.climate.changes[world],
        "question": words.question(world),
        "statement": words.answer(world),
        "answer": None if lead.withheld else answer | _plain(findings, lead),
        "answer_ratio": None if lead.withheld else ratio._asdict() | {"text": times(ratio)},
        **seen,
        "synthesis": None if lead.basis == OBSERVATIONS else synthesis,
        "verdict": lead.verdict,
        "reasons": reasons(checks),
        "checks": checks.set_index("check")[["value", "status", "reason"]].to_dict("index"),
    }


def _synthesis(findings: ExtremesFindings, quantity: str, world: str) -> Record:
    """By group. Where WWA's synthesis is in force these are its rows, stand-ins and all."""
    rows = pick(findings.synthesis, quantity, world)
    is_member = rows["group"].isin(MEMBERS)
    used: Record = rows[is_member].value_counts("group").add_suffix("s_used").to_dict()
    if findings.study.is_synthesised:
        groups = rows[~is_member].set_index("group")[[*INTERVAL, "stand_in"]]
        return used | dict(groups.to_dict("index"))
    own = (findings.answers.get(quantity, world, "", basis) for basis in BASES)
    return used | {each.basis: _plain(findings, each) for each in own if each}


def _emitters(findings: ExtremesFindings) -> list[Record]:
    return [{k: _plain(findings, v) for k, v in each.items()} for each in findings.each_emitter]


def csv_tables(findings: ExtremesFindings) -> dict[str, pd.DataFrame]:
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
        tables["emitters"] = pd.json_normalize(_emitters(findings), sep="_")
    return tables | {f"wwa_{name}": table for name, table in _for_wwa(findings).items()}


def _for_wwa(findings: ExtremesFindings) -> dict[str, pd.DataFrame]:
    if findings.study.counts_days:
        return {}
    changes, link = findings.climate.published_changes, findings.study.plain_link
    period = findings.main["shared_period"]
    tables = {
        "observations": wwa_files.observed_table(findings.observed, changes, link),
        "models": wwa_files.models_table(findings.ensemble, changes, link, period),
    }
    for (world, quantity), rows in findings.synthesis.groupby(["world", "quantity"], sort=False):
        short = "PR" if quantity == "risk_ratio" else "dI"
        tables[f"synthesis_{short}_{world}"] = wwa_files.synthesis_table(rows)
    return tables
