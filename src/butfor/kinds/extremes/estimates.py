"""The table of answers: in each world, by each sort of evidence, and for each emitter.

Every row comes from draws.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval, even_chances
from butfor.answers.table import RATIO, Answer, Answers
from butfor.arrays import Floats
from butfor.climate.builtin import human_warming
from butfor.climate.linked import RESPONSE
from butfor.kinds.extremes.answers import (
    PARAMETERS,
    TODAY,
    Change,
    Draws,
    interval_of,
    pick,
    pooled,
    summarised,
)
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.combining import scales
from butfor.kinds.extremes.compound import Pair
from butfor.kinds.extremes.counting import counter_of
from butfor.kinds.extremes.fitted import Fitted
from butfor.kinds.extremes.observed import fit_datasets, with_draws
from butfor.kinds.extremes.physics import OWN, Prior, by_world, weighed
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.kinds.extremes.synthesis import Scale, from_additive, to_additive
from butfor.seeds import rng_for
from butfor.study.checks import worst
from butfor.tables.units import Temperature

BASES = "weighted", "models", "observations", "unweighted"
WEIGHTED, MODELS, OBSERVATIONS, UNWEIGHTED = BASES
SAMPLING, EMITTER = "sampling", "emitter."  # parts
ADDED = "added_risk_ratio"

Evidence = dict[str, Sequence[Draws]]
"""By basis, the draws of each data set. The first is in force."""


def records_of(
    readings: pd.DataFrame, series: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> Iterator[Draws]:
    """What each data set alone leaves possible."""
    if settings.study.counts_days:
        names = series["dataset"].unique()
        return (counter_of(name, readings, series, climate, settings) for name in names)
    fits = fit_datasets(series, climate, settings.study)
    return (with_draws(fitted, settings, name) for name, fitted in fits.items())


def gather_estimates(
    readings: pd.DataFrame,
    series: pd.DataFrame,
    second: pd.DataFrame,
    climate: Climate,
    synthesis: pd.DataFrame,
    priors: pd.DataFrame,
    settings: ExtremesSettings,
) -> Answers:
    records, study = list(records_of(readings, series, climate, settings)), settings.study
    rows = _Rows(settings, _pooled([each.today() for each in records]), TODAY, OBSERVATIONS)
    table = [rows.answer(quantity) for quantity in rows.draws if quantity not in PARAMETERS]
    pair = Pair.of(series, second, climate, settings) if study.together else None
    for change in climate.compared():
        groups = synthesis[(synthesis["world"] == change.world) & study.is_synthesised]
        if study.is_synthesised:
            evidence = _synthesised(records, groups, change, settings)
        else:
            evidence = _weighed(records, by_world(priors).get(change.world), settings)
        table += _of_world(evidence, groups, change, settings)
        if change.is_doubtful:
            table += _of_emitters(evidence, change, climate, settings)
        if pair:
            basis, (first, *_) = next(iter(evidence.items()))
            assert isinstance(first, Fitted)
            joint = _Rows(settings, pair.against(first, change), change.world, basis)
            table += map(joint.answer, joint.draws)
    return Answers(table)


def _weighed(records: list[Draws], prior: Prior | None, settings: ExtremesSettings) -> Evidence:
    if not prior:
        return {OBSERVATIONS: records}
    rng = rng_for(settings.seed, "weighed")
    both, expected = weighed(records, prior, rng), prior.of_models(np.r_[0.5, even_chances(rng)])
    models = [each.given(expected, rng) for each in records]
    evenly = {UNWEIGHTED: [*records, *models]} if prior.source == OWN else {}
    return {WEIGHTED: both, MODELS: models, OBSERVATIONS: records, **evenly}


def _synthesised(
    records: list[Draws], groups: pd.DataFrame, change: Change, settings: ExtremesSettings
) -> Evidence:
    """The draws that each group's change of intensity stands for."""
    rows, rng = pick(groups, "intensity_change", change.world), rng_for(settings.seed, "weighed")
    evidence: Evidence = {}
    for basis in BASES:
        own = rows[rows["group"] == basis]
        if basis == OBSERVATIONS or (len(own) and not change.warming):
            evidence[basis] = records
        elif len(own):
            draws = _draws(interval_of(own), settings.study.change_scale, settings)
            evidence[basis] = [each.given(draws / abs(change.warming), rng) for each in records]
    return evidence


def _draws(interval: Interval, scale: Scale, settings: ExtremesSettings) -> Floats:
    """On the additive scale."""
    additive = Interval(*to_additive(np.array(interval), scale))
    return np.append(additive.estimate, additive.draws(settings.confidence, rng_for(settings.seed)))


def _of_world(
    evidence: Evidence, groups: pd.DataFrame, change: Change, settings: ExtremesSettings
) -> Iterator[Answer]:
    """A row of WWA's synthesis is taken as it is, unless a stand-in for infinity shaped it.

    The ratio then follows from that group's change of intensity, which needs none.
    """
    study = settings.study
    for basis, sets in evidence.items():
        rows = _Rows(settings, _against(sets, change), change.world, basis)
        given = groups[(groups["group"] == basis) & ~groups["stand_in"]]
        if basis == OBSERVATIONS:
            given = given[given["quantity"] == "intensity_change"]
        elif not change.warming:  # so no ratio follows from the response
            rows.draws["risk_ratio"] *= np.nan
        for quantity, row in () if change.is_doubtful else given.groupby("quantity"):
            rows.take(quantity, interval_of(row))
        is_in_force = basis == next(iter(evidence))
        yield replace(rows.answer(study.headline), is_headline=is_in_force)
        yield from (rows.answer(name) for name in rows.draws if name != study.headline)
        if is_in_force and _is_the_airs(study) and change.warming < 0 and not change.is_local:
            response = {RESPONSE: pooled([each.response for each in sets])}
            per_degree = _Rows(settings, response, change.world, basis, study.hazard)
            yield per_degree.answer(RESPONSE, "K per K")


def _is_the_airs(study: ExtremesStudy) -> bool:
    """Whether other studies may warm their hot or cold days by its response."""
    is_measured = isinstance(study.reading, Temperature) and not study.weather
    return is_measured and (study.sign > 0) == (study.hazard == "heat")


def _against(sets: Sequence[Draws], change: Change) -> dict[str, Floats]:
    return _pooled([each.against(change) for each in sets])


def _pooled(sets: Sequence[dict[str, Floats]]) -> dict[str, Floats]:
    return {
        name: pooled([each[name] for each in sets], is_ratio=name.endswith(("ratio", "period")))
        for name in sets[0]
    }


def _of_emitters(
    evidence: Evidence, change: Change, climate: Climate, settings: ExtremesSettings
) -> Iterator[Answer]:
    """Each one removed from the event's world, and added to the pre-industrial one."""
    study, (basis, sets) = settings.study, next(iter(evidence.items()))

    def rows(sets: Sequence[Draws], change: Change, basis: str = basis, part: str = "") -> _Rows:
        return _Rows(settings, _against(sets, change), change.world, basis, part)

    known = rows(evidence[OBSERVATIONS], replace(change, is_doubtful=False), OBSERVATIONS, SAMPLING)
    yield from map(known.answer, (study.headline, "risk_ratio"))
    before = [each.seen_from(-float(human_warming(climate.year))) for each in sets]
    scale = "absolute" if study.counts_days else study.change_scale
    whole = to_additive(rows(sets, change).draws[study.headline], scale)
    own = climate.emitters[climate.emitters["world"] == change.world]
    parts = dict(zip(EMITTER + own["emitter"], own["warming"], strict=True))
    for part, warming in ({"": -change.warming} | parts).items():
        added = rows(before, Change(change.world, warming, is_doubtful=True), part=part)
        yield replace(added.answer("risk_ratio"), quantity=ADDED)
        if part:
            removed = rows(sets, Change(change.world, -warming, is_doubtful=True), part=part)
            removed.draws[study.headline] = from_additive(whole * warming / -change.warming, scale)
            yield from map(removed.answer, (study.headline, "risk_ratio"))


@dataclass
class _Rows:
    """Draws by quantity, on their way to the table and into the report's units."""

    settings: ExtremesSettings
    draws: dict[str, Floats]
    world: str
    basis: str
    part: str = ""
    taken: dict[str, Interval] = field(default_factory=dict)

    def take(self, quantity: str, interval: Interval) -> None:
        scale = scales(self.settings.study)[quantity]
        self.draws[quantity] = from_additive(_draws(interval, scale, self.settings), scale)
        self.taken[quantity] = interval

    def answer(self, quantity: str, units: str | None = None) -> Answer:
        study, draws = self.settings.study, self.draws[quantity]
        units, size = (units, 1) if units else units_of(quantity, study)
        found = self.taken.get(quantity) or summarised(draws, self.settings.confidence)
        interval, kept = Interval(*(end / size for end in found)), draws[1:][~np.isnan(draws[1:])]
        outcome = f"{study.variable.column} in a study of {study.hazard.replace('_', ' ')}"
        where = self.world, self.part, self.basis
        return Answer(quantity, interval, units, outcome, "", *where, draws=kept / size)


def units_of(quantity: str, study: ExtremesStudy) -> tuple[str, float]:
    """As the report prints them, and their size in those of results.json."""
    if quantity.endswith("ratio"):
        return RATIO, 1
    if not quantity.endswith("change"):
        return "years" if quantity.endswith("period") else "days a year", 1
    name, unit = study.shown
    return ("%", 1) if quantity == "intensity_change" and study.is_relative else (name, unit.size)


def in_standard_units(answer: Answer, study: ExtremesStudy) -> Interval:
    return Interval(*(end * units_of(answer.quantity, study)[1] for end in answer.interval))


def give_verdicts(estimates: Answers, checks: pd.DataFrame, settings: ExtremesSettings) -> Answers:
    """What holds in every world, such as the return period, has the best of their verdicts."""
    verdicts = checks.groupby("world")["status"].agg(worst)[list(settings.study.worlds)]
    best = min(verdicts, key=["supported", "caution", "unsupported"].index)
    return Answers(replace(each, verdict=verdicts.get(each.world, best)) for each in estimates)
