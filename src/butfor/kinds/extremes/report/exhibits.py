"""The page's tables, as text."""

import pandas as pd

from butfor.answers.interval import Interval
from butfor.kinds.extremes.answers import interval_of, pick
from butfor.kinds.extremes.emitters import ADDED
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report.wording import (
    Words,
    figures,
    percentage,
    rarity,
    with_limits,
)
from butfor.messages import listed
from butfor.report.numbers import number, percent, times

NAMES = {
    "return_period": "Return period",
    "intensity_change": "Change of intensity",
    "risk_ratio": "Probability ratio",
    "extra_days": "Change in days a year",
    "days_per_year": "Days a year in that world",
}


def _split(text: str) -> str:
    """What is in brackets goes on the cell's second line."""
    return text.replace(" (", "\n").removesuffix(")")


def records(findings: ExtremesFindings) -> pd.DataFrame:
    rows = []
    for fit in findings.observed.fits.to_dict("records"):
        years = findings.years[findings.years["dataset"] == fit["dataset"]]
        gaps = years.loc[~years["complete"], "year"]
        row = {
            "Data set": fit["dataset"],
            "Period": f"{years['year'].min()} to {years['year'].max()}",
            "Years used": fit["years"],
            "Incomplete years": f"{len(gaps)}\n{listed(gaps, most=8)}",
        }
        if not findings.study.counts_days:
            row |= {
                key.capitalize(): figures(fit[key], 3) for key in ("location", "scale", "trend")
            }
            row |= {"Shape": number(fit["shape"], ".2f")} if findings.study.model.has_shape else {}
        rows.append(row)
    return pd.DataFrame(rows)


def answers(findings: ExtremesFindings) -> pd.DataFrame:
    words, rows = Words(findings), []
    for world in findings.study.worlds:
        for fit in findings.observed.fits.to_dict("records"):
            own = findings.observed.answers[findings.observed.answers["dataset"] == fit["dataset"]]
            found = {name: interval_of(pick(own, name, world)) for name in NAMES}
            row = {"World": _sampled_heading(findings, world), "Data set": fit["dataset"]}
            if findings.study.counts_days:
                row |= {
                    NAMES[name]: with_limits(found[name])
                    for name in ("days_per_year", "extra_days")
                }
            else:
                borrowed = "" if fit["has_event"] else "\nfrom its return period"
                row |= {
                    "Event": words.amount(fit["event"]) + borrowed,
                    NAMES["return_period"]: _split(rarity(found["return_period"])),
                }
            rows.append(row | _changes(words, found["intensity_change"], found["risk_ratio"]))
    return pd.DataFrame(rows)


def _heading(findings: ExtremesFindings, world: str) -> str:
    withheld = " (unsupported: do not quote)" * (findings.verdict(world) == "unsupported")
    return Words(findings).title(world) + withheld


def _sampled_heading(findings: ExtremesFindings, world: str) -> str:
    known = ", taking that warming as known" * (world in findings.study.emitters)
    return _heading(findings, world) + known


def _changes(words: Words, intensity: Interval, ratio: Interval) -> dict[str, str]:
    return {
        f"{NAMES['intensity_change']}, {words.change_units}".rstrip(", "): with_limits(intensity),
        NAMES["risk_ratio"]: _split(times(ratio)),
    }


def headlines(findings: ExtremesFindings) -> pd.DataFrame:
    """Every world in one table. An unsupported one has no number."""
    words = Words(findings)
    return pd.DataFrame(
        {
            "World": f"{words.title(world)}\n{words.basis(world)}",
            "Verdict": (verdict := findings.verdict(world)),
            **{
                name: "\N{EN DASH}" if verdict == "unsupported" else cell
                for name, cell in {
                    f"Change, {words.answer_units}".rstrip(", "): with_limits(
                        findings.answer(world)
                    ),
                    NAMES["risk_ratio"]: _split(times(findings.ratio(world))),
                }.items()
            },
        }
        for world in findings.study.worlds
    )


def synthesis(findings: ExtremesFindings) -> pd.DataFrame:
    return pd.DataFrame(
        {"World": _heading(findings, world), "Evidence": group.capitalize()}
        | _changes(
            Words(findings), intensity, findings.answers.interval("risk_ratio", world, "", group)
        )
        for world in findings.study.worlds
        for group in ("observations", "models", "weighted", "unweighted")
        if pd.notna(
            (intensity := findings.answers.interval("intensity_change", world, "", group)).estimate
        )
    )


def emitters(findings: ExtremesFindings) -> pd.DataFrame:
    effect = f"Effect, {Words(findings).answer_units}".rstrip(", ")
    return pd.DataFrame(
        {
            "World": _heading(findings, each["world"]),
            "Emitter": each["emitter"],
            "Gt of CO₂": figures(each["gt_co2"], 3),
            "Global warming, °C": figures(each["warming"]),
            "Share of all warming": percentage(each["share_of_total"]),
            "Share of these emitters": percentage(each["share"]),
            effect: with_limits(each["effect"]),
            "Ratio, removed": _split(times(each["risk_ratio"])),
            "Ratio, added": _split(times(each[ADDED])),
        }
        for each in findings.each_emitter
    )


def models(findings: ExtremesFindings) -> pd.DataFrame:
    table = findings.ensemble.models.sort_values("included", ascending=False, kind="stable")
    cells = {
        "Use": table["included"].map({True: "Included", False: "Left out"}),
        "Model": table["model"],
        "Grade": table["grade"],
        "Warming": table["covariate"],
        "Why it is left out": table["reason"],
    }
    return pd.DataFrame(cells).fillna("")


def simulation(findings: ExtremesFindings) -> pd.DataFrame:
    table = findings.simulation
    shares = {
        "coverage": "Holds the truth",
        "too_high": "Too high",
        "too_low": "Too low",
        "failed": "No interval",
    }
    return pd.DataFrame(
        {
            "Quantity": table["quantity"].map(NAMES),
            "World": table["world"].map(lambda world: world and Words(findings).title(world)),
            **{title: table[name].map(percent) for name, title in shares.items()},
        }
    )


def checks(findings: ExtremesFindings) -> pd.DataFrame:
    """A check that is the same in every world is shown once."""
    table = findings.checks
    is_shared = table.groupby(["check", "reason"])["world"].transform("size") == len(
        findings.study.worlds
    )
    worlds = table["world"].map(Words(findings).title).mask(is_shared, "Every world")
    cells = {
        "World": worlds,
        "Check": table["title"] + "\n" + table["limits"],
        "Finding": table["reason"],
        "Status": table["status"],
    }
    return (
        pd.DataFrame(cells)
        .loc[is_shared.sort_values(ascending=False, kind="stable").index]
        .drop_duplicates()
    )
