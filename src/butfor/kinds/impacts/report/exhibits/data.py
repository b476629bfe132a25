"""Tables that account for the data and the worlds."""

from functools import partial

import pandas as pd

from butfor.climate.builtin import regional_pattern
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.exhibits.cells import stacked
from butfor.kinds.impacts.report.opening import notes
from butfor.report.numbers import count, number, percent, readable, share, span
from butfor.report.words import capital, joined
from butfor.study.worlds import AtlasWarming, StudyWarming, WarmingTable, World


def rows(findings: Findings) -> pd.DataFrame:
    left_out, totals = findings.observations.left_out, findings.observations.rows
    words = findings.words
    account = [
        ("Read", totals["read"], totals["events"] + left_out["events"].sum()),
        *(
            (f"Left out: {words.reason(row.reason)}", row.rows, row.events)
            for row in left_out.itertuples()
        ),
        ("Used", totals["used"], totals["events"]),
    ]
    return pd.DataFrame(
        {
            "Part": name,
            "Rows": count(size),
            f"{capital(findings.words.events)} among them": count(events),
        }
        for name, size, events in account
    )


def gaps(findings: Findings) -> pd.DataFrame:
    is_event = findings.observations.cases["event"] > 0

    def among(missing: int, size: int) -> str:
        return f"{count(missing)} ({share(missing / max(size, 1))})"

    return pd.DataFrame(
        {
            "Predictor": findings.words.name(row.column),
            "Missing among events": among(row.events_missing, is_event.sum()),
            "Among non-events": among(row.non_events_missing, (~is_event).sum()),
        }
        for row in findings.observations.gaps.itertuples()
    )


def blocks(findings: Findings) -> pd.DataFrame:
    mean, said = (
        ("Mean", partial(readable, decimals=1)) if findings.study.outcome else ("Event rate", share)
    )
    return pd.DataFrame(
        {
            "Block": row.block,
            "Rows": count(row.rows),
            capital(findings.words.events): count(row.events),
            mean: said(row.events / row.rows),
        }
        for row in findings.folds.blocks.itertuples()
    )


def concentrated_levels(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Predictor": findings.words.name(row.column),
            "Level": row.level,
            "Block": row.block,
            "Rows": count(row.rows),
            "Share in that block": percent(row.share, 0),
        }
        for row in findings.folds.concentrated_levels.itertuples()
    )


def worlds(findings: Findings) -> pd.DataFrame:
    titles = findings.titles
    return pd.DataFrame(
        {
            "World": stacked(titles[name], "" if titles[name] == name else name),
            "Definition": _definition(findings, name),
        }
        for name in findings.study.worlds
    )


def _definition(findings: Findings, name: str) -> str:
    study = findings.study
    world = study.worlds[name]
    parts = [_built_in(world, study.region or "") if world.is_built_in else _given(world)]
    if world.range:
        low, high = (number(end, "g") for end in world.range)
        parts.append(f"Low and high: {low} and {high} times that.")
    if world.humidity is not None:
        parts.append(f"The humidity share is pinned at {world.humidity:g}.")
    fixed = joined(map(findings.words.name, findings.held_fixed(name)), most=40) or "no predictor"
    return stacked(" ".join([*parts, *notes(findings, name)]), f"Held as observed: {fixed}.")


def _built_in(world: World, region: str) -> str:
    pattern = regional_pattern(region)
    if world.emitter:
        return (
            "Each row loses the warming that the emissions had caused by its date, in the IPCC "
            f"region {pattern.region} ({pattern.name})."
        )
    level = world.global_warming
    gained = f", and gains that of {level:g} °C of global warming" if level else ""
    return (
        f"Each row loses the human-induced warming of its own year and month{gained}, in the "
        f"IPCC region {pattern.region} ({pattern.name})."
    )


def _given(world: World) -> str:
    match world.warming:
        case None:
            return f"Rows supplied in {world.table or 'a table'}, declared {world.direction}."
        case AtlasWarming(region=region, period=period, baseline=baseline, scenario=scenario):
            return (
                f"Warming by month from the IPCC Atlas's CMIP6 series for {region}: "
                f"{span(*map(str, period))} ({scenario or 'historical'}) minus "
                f"{span(*map(str, baseline))}."
            )
        case StudyWarming(study=source):
            lost = "that the emissions had caused" if world.emitter else "that people had caused"
            return f"Each row loses the warming {lost}, by the local response in “{source}”."
        case WarmingTable(table=table, by=by):
            return f"Warming by {', '.join(by)}, from {table}."
        case list(months):
            changes = ", ".join(number(change, "+g") for change in months)
            return f"Warming in °C, January to December: {changes}."
        case change:
            return f"Warming of {number(change, '+g')} °C."
