"""All that a report of deaths is made from."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from butfor.answers.table import Answers
from butfor.climate.linked import Links
from butfor.kinds.deaths.attribution import Accounts
from butfor.kinds.deaths.series import places_of
from butfor.kinds.deaths.settings import DeathsSettings
from butfor.kinds.deaths.verdict import Diagnostics
from butfor.kinds.deaths.warmings import Warmings
from butfor.study.observations import Observations


@dataclass(frozen=True)
class DeathsFindings:
    settings: DeathsSettings
    world_tables: dict[str, pd.DataFrame]
    observations: Observations
    warmings: Warmings
    accounts: Accounts
    replicates: pd.DataFrame
    diagnostics: Diagnostics
    checks: pd.DataFrame
    answers: Answers
    linked: Links

    @cached_property
    def place_names(self) -> dict[str, str]:
        """As the table spells them."""
        written = self.observations.cases["place"].drop_duplicates()
        keys = places_of(self.observations.columns.loc[written.index], self.settings.study)
        return dict(zip(keys, written, strict=True))
