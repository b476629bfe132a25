"""The table of answers: in each world, by each sort of evidence, and for each emitter."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import RATIO, Answer, Answers
from butfor.kinds.extremes.answers import TODAY, interval_of, pick
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.combining import scales
from butfor.kinds.extremes.emitters import ADDED, with_response
from butfor.kinds.extremes.observed import Observed, pooled
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.kinds.extremes.synthesis import Scale, from_additive, to_additive
from butfor.learning.seeds import rng_for
from butfor.study.checks import worst

OBSERVATIONS, SAMPLING, EMITTER = "observations", "sampling", "emitter."
BASES = ("weighted", "models", OBSERVATIONS, "unweighted")


def gather_estimates(
    observed: Observed,
    synthesis: pd.DataFrame,
    emitters: pd.DataFrame,
    climate: Climate,
    settings: ExtremesSettings,
) -> Answers:
    study, seen = settings.study, pooled(observed.answers)
    of: dict[str, Scale] = {ADDED: "ratio", **scales(study.link)}
    change = "%" if study.link == "scale" else study.units.replace("degC", "°C")
    units = {"intensity_change": change, "absolute_change": study.units, "return_period": "years"}

    def answer(quantity: str, world: str, found: Interval, basis: str, part: str = "") -> Answer:
        scale = of.get(quantity, "absolute")
        if world in study.emitters and part != SAMPLING and quantity != "days_per_year":
            found = Interval(*with_response(np.array(found), scale, settings.confidence).tolist())
        unit = RATIO if scale == "ratio" else units.get(quantity, "days a year")
        return Answer(quantity, found, unit, study.hazard, "", world, part, basis)

    def rows(world: str) -> Iterator[Answer]:
        for quantity in seen.loc[seen["world"] == world, "quantity"]:
            if quantity in ("trend", "spread", "shape"):
                continue
            groups = pick(synthesis, quantity, world)
            used = pick(synthesis, "intensity_change", world)["group"].array
            found = {
                basis: interval_of(groups[groups["group"] == basis])
                for basis in BASES
                if basis in used and quantity in scales(study.link)
            }
            if quantity != "intensity_change" or OBSERVATIONS not in found:
                found[OBSERVATIONS] = interval_of(pick(seen, quantity, world))
            yield from (answer(quantity, world, each, basis) for basis, each in found.items())
            if world in study.emitters:
                yield answer(quantity, world, found[OBSERVATIONS], OBSERVATIONS, SAMPLING)

    table = list(rows(TODAY))
    for world in study.worlds:
        own, scale = list(rows(world)), of.get(study.headline, "absolute")
        lead = own.pop(next(n for n, each in enumerate(own) if each.quantity == study.headline))
        whole = to_additive(np.array(lead.interval), scale)
        draws = Interval(*whole).draws(settings.confidence, rng_for(settings.seed, "answer"))
        table += [replace(lead, is_headline=True, draws=from_additive(draws, scale)), *own]
        for _, name, warming, _ in climate.emitters.query("world == @world").to_numpy():
            effect = Interval(*from_additive(warming / -climate.changes[world] * whole, scale))
            table.append(replace(lead, interval=effect, part=EMITTER + name))
    ratios = emitters.query("quantity == @ADDED or (quantity == 'risk_ratio' and emitter != '')")
    table += [
        answer(quantity, world, interval_of(found), OBSERVATIONS, name and EMITTER + name)
        for (world, name, quantity), found in ratios.groupby(["world", "emitter", "quantity"])
    ]
    return Answers(table)


def give_verdicts(estimates: Answers, checks: pd.DataFrame, settings: ExtremesSettings) -> Answers:
    """What holds in every world, such as the return period, has the best of their verdicts."""
    verdicts = checks.groupby("world")["status"].agg(worst)
    best = min(
        verdicts[list(settings.study.worlds)], key=["supported", "caution", "unsupported"].index
    )
    return Answers(replace(each, verdict=verdicts.get(each.world, best)) for each in estimates)
