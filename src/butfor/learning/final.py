"""A learner fitted on every row, which predicts from a table with the study's columns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.special import expit, logit

from butfor.arrays import Floats
from butfor.climate.predictors import predictors_of
from butfor.learning.encoding import Encoder, encode
from butfor.learning.learner import Hyperparameters
from butfor.learning.registry import learner_named
from butfor.schema import parse
from butfor.study.events import Study


@dataclass(frozen=True)
class FinalModel:
    study: dict[str, Any]
    """As plain values, so that a stored model outlives changes to our classes."""
    learner: str
    hyperparameters: Hyperparameters
    encoder: Encoder
    fitted: Any
    offset: float = 0.0
    """What the log odds gain in the population, where the table over-sampled events."""

    def predict(self, table: pd.DataFrame) -> Floats:
        """Each row's probability of the event."""
        predictors = predictors_of(table, parse(Study, self.study))
        own = learner_named(self.learner).predict(self.fitted, encode(predictors, self.encoder))
        probabilities: Floats = expit(logit(own) + self.offset) if self.offset else own
        return probabilities
