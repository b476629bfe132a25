"""Everything that one attribution found."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import Answers
from butfor.climate.linked import Links
from butfor.climate.twins import OBSERVED
from butfor.climate.warming import warming_source
from butfor.climate.worlds import Worlds
from butfor.frames import where
from butfor.kinds.impacts.answers import OF_WORLD
from butfor.kinds.impacts.audit.attribution import Attribution
from butfor.kinds.impacts.audit.claims import Claims
from butfor.kinds.impacts.audit.overlap import Overlap
from butfor.kinds.impacts.audit.selection import Selection
from butfor.kinds.impacts.confounding import Confounding
from butfor.kinds.impacts.diagnostics import Diagnostics
from butfor.kinds.impacts.estimate import NO_LEARNER, RATIO, TARGETED
from butfor.kinds.impacts.simulation_summary import Simulation
from butfor.kinds.impacts.specifications import Totals
from butfor.kinds.impacts.subsets import Subsets
from butfor.kinds.impacts.surroundings import Surroundings
from butfor.kinds.impacts.training import Candidates, Training
from butfor.kinds.impacts.verdict import Verdicts
from butfor.learning.blocks import Folds
from butfor.report.words import Words
from butfor.study.events import Study
from butfor.study.observations import Observations
from butfor.study.settings import Settings


@dataclass(frozen=True)
class Findings:
    settings: Settings
    answers: Answers
    world_tables: dict[str, pd.DataFrame]
    linked: Links
    observations: Observations
    rows_by_year: pd.DataFrame
    largest_left_out: pd.DataFrame
    surrounding_days: Surroundings
    worlds: Worlds
    folds: Folds
    candidates: Candidates
    training: Training
    attribution: Attribution
    skill: pd.DataFrame
    answer: Totals
    confounding: Confounding
    claims: Claims
    sensitivity: pd.DataFrame
    simulation: Simulation
    selection: Selection
    diagnostics: Diagnostics
    overlap: Overlap
    verdicts: Verdicts
    subsets: Subsets
    levels: pd.DataFrame
    """Those of `subsets`, each with its verdict."""
    emitters: pd.DataFrame
    cells: pd.DataFrame

    @property
    def study(self) -> Study:
        return self.settings.study

    @property
    def words(self) -> Words:
        return Words(self.study)

    @cached_property
    def titles(self) -> dict[str, str]:
        """By world, `observed` first. A title that two worlds share gets the name as well."""
        given = {n: " ".join((world.title or n).split()) for n, world in self.study.worlds.items()}
        titles = {OBSERVED: OBSERVED} | given
        uses = Counter(titles.values())
        return {n: t if uses[t] == 1 or t == n else f"{t} [{n}]" for n, t in titles.items()}

    def sides(self, *, flagged: bool = True) -> dict[str, str]:
        """By world, both sides of its ratio, the warmer first.

        The flag keeps a panel or table that is shown on its own from passing for a finding.
        """
        sides = {}
        for world, lead in self.answers.headlines.items():
            title, is_warmer = self.titles[world], self.worlds.scenarios.loc[world, "is_warmer"]
            pair = f"{title} vs observed" if is_warmer else f"Observed vs {title}"
            sides[world] = f"{pair} (unsupported)" if flagged and lead.withheld else pair
        return sides

    @cached_property
    def headline(self) -> pd.DataFrame:
        """The answers with a row per world, beside the two worlds compared and their risks."""
        rows, is_warmer = dict[str, dict[str, object]](), self.worlds.scenarios["is_warmer"]
        for world, lead in self.answers.headlines.items():
            warmer, cooler = (world, "observed") if is_warmer[world] else ("observed", world)
            rows[world] = {"warmer": warmer, "cooler": cooler, "verdict": lead.verdict}
            for name in OF_WORLD:
                rows[world] |= self.answers.interval(name, world).named(name)
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("world")
        return table.join(self.answer.totals.set_index("world").filter(regex="_risk$|_share$"))

    @property
    def shift(self) -> pd.DataFrame:
        return self.diagnostics.shift.merge(self.overlap.lightgbm_shift)

    @property
    def scenarios(self) -> pd.DataFrame:
        """The headline under each physical assumption, beside that assumption."""
        assumptions = self.worlds.scenarios[["world", "humidity", "warming", "mean_warming"]]
        return assumptions.reset_index().merge(self.attribution.headline, on="scenario")

    def estimates(self, *, outside: bool = False) -> pd.DataFrame:
        """In each world's main scenario: by our learners, or from outside predictions."""
        estimates = where(self.attribution.estimates, outside=outside).drop(columns="outside")
        is_main = estimates["scenario"].isin(self.study.worlds)
        return estimates[is_main].rename(columns={"scenario": "world"})

    @property
    def with_no_learner(self) -> pd.DataFrame:
        """Our learners' estimates, and then the response model's own ratio."""
        own = where(self.answers.frame(), basis=NO_LEARNER)
        own = own.rename(columns=dict(zip(Interval._fields, RATIO, strict=True)))
        return pd.concat([self.estimates(), own.assign(learner=NO_LEARNER, estimator=TARGETED)])

    @cached_property
    def event_ranges(self) -> pd.DataFrame:
        """By world and event, the smallest and largest of the learners' RR, FAR and ATE."""
        limits = {
            f"{measure}_{end}": (measure, how)
            for measure in ("risk_ratio", "far", "ate")
            for end, how in [("smallest", "min"), ("largest", "max")]
        }
        by_event = self.attribution.event_effects.groupby(["world", "id"], sort=False)
        return by_event.agg(**limits).reset_index()

    def source_of(self, world: str) -> str | None:
        return warming_source(self.study, world, self.world_tables)

    def held_fixed(self, world: str) -> list[str]:
        """The predictors that the world leaves as they were observed."""
        twins = self.worlds.twins
        return [name for name in twins.observed if name not in twins.changes[world]]
