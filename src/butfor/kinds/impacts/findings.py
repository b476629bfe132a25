"""Everything that one attribution found."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from butfor.answers.table import Answers
from butfor.climate.linked import Links
from butfor.climate.warming import warming_source
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.answers import OF_WORLD
from butfor.kinds.impacts.audit.attribution import Attribution
from butfor.kinds.impacts.audit.claims import Claims
from butfor.kinds.impacts.audit.overlap import Overlap
from butfor.kinds.impacts.audit.selection import Selection
from butfor.kinds.impacts.confounding import Confounding
from butfor.kinds.impacts.diagnostics import Diagnostics
from butfor.kinds.impacts.estimate import ends
from butfor.kinds.impacts.simulation_summary import Simulation
from butfor.kinds.impacts.specifications import Totals
from butfor.kinds.impacts.subsets import Subsets
from butfor.kinds.impacts.surroundings import Surroundings
from butfor.kinds.impacts.training import Candidates, Training
from butfor.kinds.impacts.verdict import Verdicts
from butfor.learning.blocks import Folds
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

    @cached_property
    def headline(self) -> pd.DataFrame:
        """The answers with a row per world, beside the two worlds compared and their risks."""
        rows, is_warmer = dict[str, dict[str, object]](), self.worlds.scenarios["is_warmer"]
        for world, lead in self.answers.headlines.items():
            warmer, cooler = (world, "observed") if is_warmer[world] else ("observed", world)
            rows[world] = {"warmer": warmer, "cooler": cooler, "verdict": lead.verdict}
            for name in OF_WORLD:
                rows[world] |= zip(ends(name), self.answers.interval(name, world), strict=True)
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("world")
        return table.join(self.answer.totals.set_index("world").filter(regex="_risk$|_share$"))

    @property
    def shift(self) -> pd.DataFrame:
        return self.diagnostics.shift.merge(self.overlap.lightgbm_shift)

    def source_of(self, world: str) -> str | None:
        return warming_source(self.settings.study, world, self.world_tables)

    def held_fixed(self, world: str) -> list[str]:
        """The predictors that the world leaves as they were observed."""
        twins = self.worlds.twins
        return [name for name in twins.observed if name not in twins.changes[world]]
