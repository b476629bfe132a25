"""The table of answers, before any verdict, and what the checks need to know of each part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from butfor.answers.interval import Interval
from butfor.answers.table import RATIO, Answer, Answers
from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.deaths.burden import SIDES, Burden, burden, interval_of
from butfor.kinds.deaths.curves import Response
from butfor.kinds.deaths.parts import Part, Parts
from butfor.kinds.deaths.series import WHOLE
from butfor.kinds.deaths.settings import DeathsStudy
from butfor.kinds.deaths.shapes import landmarks
from butfor.kinds.deaths.toll import toll_of
from butfor.kinds.deaths.warmings import Warmings
from butfor.messages import shown

BOTH = ""  # heat and cold together
ALL_SIDES = (*SIDES, BOTH)


@dataclass(frozen=True)
class Accounts:
    parts: Annotated[pd.DataFrame, "part episode by level side rows events"]
    """Each part's `rows` and `events`, as a whole and on each `side` of the minimum."""
    doubts: Annotated[pd.DataFrame, "world part curve years specification warming"]
    """By `world` and `part`, each source's share of the doubt about the attributable deaths."""
    places: Annotated[pd.DataFrame, "place deaths"]
    """Each place's own part of the headline."""

    def in_order(self, study: DeathsStudy) -> list[Part]:
        """Those of the episodes first, as the study lists them, and then of the whole record."""
        rows = self.parts.query("side == '' and emitter == ''")[
            ["episode", "by", "level"]
        ].to_numpy()
        order = [*study.episodes, ""]
        return sorted((Part(*each) for each in rows), key=lambda part: order.index(part.episode))


def lead_part(study: DeathsStudy) -> Part:
    return Part(next(iter(study.episodes), ""))


def attribute(
    responses: Mapping[str, Response], warmings: Warmings, asked: Parts, confidence: float
) -> tuple[Answers, Accounts]:
    study, answers, tallies, doubts = asked.study, [], [], []
    for group, response in responses.items():
        tally = _tally(response, asked, asked.of(group))
        parts = [part for part in asked.of(group) if tally["rows"][part.name()]]
        if lacking := [e for e in study.episodes if group == WHOLE and Part(e) not in parts]:
            raise ButforError(
                f"The episode {shown(lacking[0])} holds the date of no usable row. Check its "
                "`from` and `to`. For days whose records are not out yet, give published `curves`."
            )
        tallies.append(tally.loc[[part.name(side) for part in parts for side in ALL_SIDES]])
        say = _Sayer(response, study, confidence)
        totals = burden(response, partial(asked.weights, parts, None))
        for n, part in enumerate(parts):
            answers += [
                say(f"{side}_total", "", part.name(), totals[n, s]) for s, side in enumerate(SIDES)
            ]
        for world in study.worlds:
            emitters, warming = warmings.emitters(world), warmings[world]
            own = parts + [p._replace(emitter=e) for e in emitters for p in parts if not p.by]
            due = burden(response, partial(asked.weights, own, emitters), warming)
            for n, part in enumerate(own):
                everyone = part._replace(emitter="")
                for s, side in enumerate(ALL_SIDES):
                    name, events = part.name(side), tally["events"][everyone.name(side)]
                    total = totals[parts.index(everyone), s] if side else None
                    answers += say.effects(world, name, due[n, s], total, events, warming.is_warmer)
                    if part.emitter:
                        tallies.append(
                            tally.loc[[everyone.name(side)]]
                            .assign(emitter=part.emitter)
                            .set_axis([name])
                        )
                    doubts.append({"world": world, "part": name} | due[n, s].shares)
    whole = responses[WHOLE]
    answers += [*landmarks(whole, study, confidence), *_tolls(whole, asked, confidence)]
    return Answers(answers), Accounts(
        pd.concat(tallies).groupby(level=0, sort=False).first().rename_axis("part"),
        pd.DataFrame(doubts),
        _by_place(whole, warmings, asked, confidence),
    )


@dataclass(frozen=True)
class _Sayer:
    response: Response
    study: DeathsStudy
    confidence: float

    def __call__(self, quantity: str, world: str, part: str, found: Burden) -> Answer:
        return self._answer(quantity, world, part, found.estimate, found.draws, self.study.noun)

    def effects(
        self,
        world: str,
        part: str,
        due: Burden,
        total: Burden | None,
        events: float,
        is_warmer: bool,
    ) -> Iterator[Answer]:
        """`total` is the observed deaths from that side, of which a share is due to warming."""
        main = self("attributable", world, part, due)
        is_headline = part == lead_part(self.study).name(self.study.side)
        yield replace(main, is_headline=is_headline)
        both = np.r_[due.estimate, due.draws]
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = 1 + both / events if is_warmer else events / (events - both).clip(0)
        yield self._answer("risk_ratio", world, part, ratio[0], ratio[1:], RATIO)
        # A share of what may be nothing has no limits.
        if total and interval_of(total.estimate, total.draws, self.confidence).lower > 0:
            share = (
                100 * both / np.r_[total.estimate, np.where(total.draws > 0, total.draws, np.nan)]
            )
            yield self._answer("share", world, part, share[0], share[1:], "%")
        if is_headline and len(self.response.curves) > 1:
            by_specification = np.array_split(due.values, len(self.response.curves), axis=1)
            for specification, own in zip(self.response.curves, by_specification, strict=True):
                estimate = own[0, 0] + own[3, 0]
                alone = self._answer(
                    "attributable", world, part, estimate, own.sum(axis=0), main.units
                )
                yield replace(alone, basis=specification.title)

    def _answer(
        self, quantity: str, world: str, part: str, estimate: float, draws: Floats, units: str
    ) -> Answer:
        interval = interval_of(estimate, draws, self.confidence)
        return Answer(quantity, interval, units, self.study.noun, "", world, part, draws=draws)


def _tolls(response: Response, asked: Parts, confidence: float) -> Iterator[Answer]:
    noun, score = asked.study.noun, ndtri((1 + confidence) / 2)
    for part in map(Part, asked.study.episodes):
        if toll := toll_of(response, [asked.weights([part], None, s)[0] for s in response.places]):
            interval = Interval(*(toll.excess + score * toll.error * np.array([0, -1, 1])))
            yield Answer("excess", interval, noun, noun, "", part=part.name())


def _tally(response: Response, asked: Parts, parts: Sequence[Part]) -> pd.DataFrame:
    sums = np.zeros((len(parts), 2, len(ALL_SIDES)))
    for series, curve in zip(response.places, response.own, strict=True):
        counted = asked.weights(parts, None, series) * ~np.isnan(series.deaths)
        on = np.array([curve.is_on(series.temperature, side) for side in ALL_SIDES]).T
        sums += np.stack([counted, counted * np.nan_to_num(series.deaths)], axis=1) @ on
    rows = {
        part.name(side): part._asdict()
        | {"side": side, "rows": int(own[0, s]), "events": own[1, s]}
        for part, own in zip(parts, sums, strict=True)
        for s, side in enumerate(ALL_SIDES)
    }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("part")


def _by_place(
    response: Response, warmings: Warmings, asked: Parts, confidence: float
) -> pd.DataFrame:
    study, rows = asked.study, []
    weights, side = partial(asked.weights, [lead_part(study)], None), SIDES.index(study.side)
    figures = {f"{study.side}_total": None, "attributable": warmings[next(iter(study.worlds))]}
    for n, series in enumerate(response.places):
        curves = {specification: own[n : n + 1] for specification, own in response.curves.items()}
        alone, row = (
            replace(response, places=[series], curves=curves),
            dict[str, Any](place=series.place),
        )
        row["deaths"] = np.nansum(weights(series) * series.deaths)
        for name, warming in figures.items() if row["deaths"] else ():
            found = burden(alone, weights, warming)[0, side]
            row |= interval_of(found.estimate, found.draws, confidence).named(name)
        rows.append(row)
    return pd.DataFrame(rows)
