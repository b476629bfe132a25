"""A learner fitted on every row, which predicts from a table with the study's columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.climate.predictors import predictors_of
from butfor.learning.encoding import Encoder, encode
from butfor.learning.families import rate_learner
from butfor.learning.fold import Model
from butfor.learning.learner import Hyperparameters
from butfor.schema import parse
from butfor.study.events import Study
from butfor.study.observations import exposure_of


@dataclass(frozen=True)
class FinalModel:
    study: dict[str, Any]
    """As plain values, so that a stored model outlives changes to our classes."""
    learner: str
    hyperparameters: Hyperparameters
    encoder: Encoder
    fitted: Any
    offset: float = 0.0
    """What the log odds gain, where the table over-sampled events or training was thinned. For an
    `outcome`, the log of the table's average rate."""

    def predict(self, table: pd.DataFrame) -> Floats:
        """Each row's probability of the event, or its expected count or amount."""
        study = parse(Study, self.study)
        x = encode(predictors_of(table, study), self.encoder)
        if study.outcome:
            rates = rate_learner(self.learner).predict_rate(self.fitted, x) * np.exp(self.offset)
            means: Floats = rates * exposure_of(table.reset_index(drop=True), study).to_numpy()
            return means
        return Model(self.learner, self.fitted, self.offset).predict(x)
