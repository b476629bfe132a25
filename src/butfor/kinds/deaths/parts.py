"""The parts of the record that a study asks about: episodes, crossed with groups and emitters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from butfor.arrays import Floats, Integers
from butfor.kinds.deaths.series import WHOLE, Series, group_name
from butfor.kinds.deaths.settings import DeathsStudy
from butfor.messages import about
from butfor.study.groups import level_column, rows_named
from butfor.study.observations import Observations

FOCUS = "focus"


class Part(NamedTuple):
    episode: str = ""
    by: str = ""
    level: str = ""
    emitter: str = ""

    def name(self, side: str = "") -> str:
        """Its `part` in the table of answers, such as `episode.summer.by.age.old.heat`."""
        words = ["episode", self.episode] if self.episode else []
        words += [FOCUS] if self.by == FOCUS else ["by", self.by, self.level] if self.by else []
        words += ["emitter", self.emitter] if self.emitter else []
        return ".".join([*words, side] if side else words)


@dataclass(frozen=True)
class Parts:
    found: Observations
    study: DeathsStudy
    groups: Sequence[str]
    """Those that have curves of their own."""

    def of(self, group: str) -> list[Part]:
        """A level that parts no day's deaths, such as a season, is some rows of everyone's."""
        return [
            Part(episode, by, level)
            for by, level in self._selections(group)
            for episode in ["", *self.study.episodes]
        ]

    def weights(
        self, parts: Sequence[Part], emitters: pd.DataFrame | None, series: Series
    ) -> Floats:
        """An emitter has the fraction of each day's effect that it has of that day's warming."""
        weights = np.ones((len(parts), len(series.days)))
        if emitters is not None and len(emitters):
            known = emitters.reindex(series.days.astype("datetime64[D]"))
            fractions = known.div(known.sum(axis=1), axis=0).fillna(0)
        for own, part in zip(weights, parts, strict=True):
            if part.episode:
                own *= self.is_in(part.episode, series.days)
            if part.by == FOCUS:
                own *= self._sign * series.temperature >= self._sign * self.focus
            elif part.by and group_name(part.by, part.level) not in self.groups:
                codes, levels = self._levels[part.by]
                own *= codes[series.cases] == levels.get_loc(part.level)
            if part.emitter:
                own *= fractions[part.emitter].to_numpy()
        return weights

    def is_in(self, episode: str, days: Integers) -> Floats:
        span = self.study.episodes[episode]
        first, last = np.array([span.first, span.last], "datetime64[D]").astype(int)
        return np.asarray(1.0 * ((first <= days) & (days <= last)))

    @cached_property
    def focus(self) -> float:
        """Its temperature."""
        with about("`focus`"):
            row = rows_named(self.found.cases, self.study.focus or "").index[0]
        return float(self.found.columns[self.study.temperature][row])

    @property
    def _sign(self) -> int:
        return 1 if self.study.side == "heat" else -1

    @cached_property
    def _levels(self) -> dict[str, tuple[Integers, pd.Index]]:
        return {
            by: pd.factorize(self.found.cases[level_column(by)], sort=True) for by in self.study.by
        }

    def _selections(self, group: str) -> Iterator[tuple[str, str]]:
        if group == WHOLE:
            yield "", ""
            if self.study.focus:
                yield FOCUS, ""
        for by, (_, levels) in self._levels.items():
            for level in levels:
                name = group_name(by, level)
                if group == (name if name in self.groups else WHOLE):
                    yield by, level
