"""The links from CO2 to the dead, for a study that takes its warming from a study of extremes."""

from butfor.answers.table import Answer
from butfor.climate.linked import response_of
from butfor.kinds.deaths.attribution import lead_part
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.report.numbers import readable, span
from butfor.report.opening import Step
from butfor.report.words import degrees

_EVIDENCE = {
    "weighted": "the weather record, weighed against climate models",
    "models": "climate models",
    "observations": "the weather record alone",
}


def chain_of(findings: DeathsFindings, world: str, harm: str) -> list[Step]:
    """`harm` says what the world's warming did."""
    study, own = findings.settings.study, findings.warmings.worlds.loc[world]
    source, is_emitter = study.worlds[world].link, bool(study.worlds[world].emitter)
    assert source
    response, size = response_of(source, findings.linked, study), study.reading.unit.size
    doubts = findings.accounts.doubts.set_index(["world", "part"])
    of_warming = doubts.loc[(world, lead_part(study).name(study.side)), "warming"]
    units, years = degrees(study.reading.units), findings.observations.cases["year"]
    cause = "The emitter's CO₂ had" if is_emitter else "People had"
    return [
        Step(
            "The globe",
            f"{cause} warmed it by {readable(own['global_warming'] / size, 1)} {units}.",
            "the IPCC's figure for each tonne of CO₂" if is_emitter else "the assessed warming",
            of_warming * own["co2_share"],
        ),
        Step(
            "The weather",
            f"Each degree of that adds {_per_degree(response)} to such weather here.",
            f"{_EVIDENCE[response.basis]}, in the study “{source}”",
            of_warming * (1 - own["co2_share"]),
        ),
        Step(
            "The harm",
            harm,
            "published curves"
            if study.curves
            else f"the records of {years.min()} to {years.max()}",
            1 - of_warming,
        ),
    ]


def _per_degree(response: Answer) -> str:
    estimate, lower, upper = (readable(each, 1) for each in response.interval)
    return f"{estimate} degrees ({span(lower, upper)})"
