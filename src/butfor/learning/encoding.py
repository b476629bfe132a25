"""From a table of predictors to a matrix of numbers, learnt from training rows alone."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from butfor.arrays import Floats


def numeric_columns(predictors: pd.DataFrame) -> list[str]:
    return list(predictors.select_dtypes("number"))


def fit_encoder(predictors: pd.DataFrame) -> ColumnTransformer:
    """Standardise numbers, and give each common level of a category its own column.

    A gap takes the median and raises a flag of its own, so no row is lost to it. Levels rarer
    than 10 rows or 1 row in 200 are pooled, along with levels that training never saw.
    """
    numbers = numeric_columns(predictors)
    categories = [name for name in predictors if name not in numbers]
    fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    one_hot = OneHotEncoder(
        min_frequency=max(10, len(predictors) // 200),
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
        dtype=np.float32,  # leaves the matrix in the precision of the numbers
    )
    steps = [
        ("numbers", make_pipeline(fill, StandardScaler()), numbers),
        ("categories", one_hot, categories),
    ]
    return ColumnTransformer(steps).fit(predictors)


def encode(predictors: pd.DataFrame, encoder: ColumnTransformer) -> Floats:
    """Columns are matched by name here, since the learners match them by position."""
    return np.ascontiguousarray(encoder.transform(predictors))
