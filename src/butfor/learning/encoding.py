"""From a table of predictors to a matrix of numbers, learnt without the outcomes."""

from collections.abc import Container, Iterator, Mapping
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers
from butfor.tables.values import label

GAP = ""  # no label is empty, so this level can stand for a missing one


class Number(TypedDict):
    median: float
    mean: float
    scale: float
    has_gaps: bool


class Category(TypedDict):
    common: list[str]
    has_rare: bool


class Encoder(TypedDict):
    """Plain values, so that a stored model outlives changes to any class.

    scikit-learn's transformers would do the same, but take longer than the fits that follow.
    """

    numbers: dict[str, Number]
    categories: dict[str, Category]


def numeric_columns(predictors: pd.DataFrame) -> list[str]:
    return [name for name, kind in predictors.dtypes.items() if pd.api.types.is_numeric_dtype(kind)]


def fit_encoder(predictors: pd.DataFrame) -> Encoder:
    """Standardise numbers, and give each common level of a category its own column.

    A gap takes the median and raises a flag of its own, so no row is lost to it. A level is pooled
    with those that training never saw if it has under 10 rows, or has both under 1 row in 200 and
    under half of an average level's.
    """
    numbers = {name: _number(predictors[name]) for name in numeric_columns(predictors)}
    categories = {name: _category(predictors[name]) for name in predictors if name not in numbers}
    return {"numbers": numbers, "categories": categories}


def encode(predictors: pd.DataFrame, encoder: Encoder, *, single: bool = False) -> Floats:
    """Columns are matched by name here, since the learners match them by position.

    A table whose numbers are all single precision stays so, which halves a large one.
    """
    single |= {predictors[name].dtype.name for name in encoder["numbers"]} == {"float32"}
    x = np.empty((len(predictors), len(sources(encoder))), np.float32 if single else np.float64)
    for position, column in enumerate(encoded_columns(predictors, encoder)):
        x[:, position] = column
    return x


def sources(encoder: Encoder, *, gaps: str | None = None) -> list[str]:
    """For each column of the matrix, the predictor that it comes from; or `gaps` for their flag."""
    names = []
    for name, number in encoder["numbers"].items():
        names += [name, name if gaps is None else gaps] if number["has_gaps"] else [name]
    for name, category in encoder["categories"].items():
        names += [name] * (len(category["common"]) + category["has_rare"])
    return names


def restricted(encoder: Encoder, names: Container[str]) -> Encoder:
    """To these predictors, without the flags of their gaps."""
    numbers = encoder["numbers"].items()
    return {
        "numbers": {name: {**each, "has_gaps": False} for name, each in numbers if name in names},
        "categories": {name: each for name, each in encoder["categories"].items() if name in names},
    }


def unfamiliar_levels(predictors: pd.DataFrame, encoder: Encoder) -> Integers:
    """For each row, how many of its labels the training rows held rarely or never."""
    counts = np.zeros(len(predictors), dtype=int)
    for name, category in encoder["categories"].items():
        counts += ~_labels(predictors[name]).isin([GAP, *_positions(category)]).to_numpy()
    return counts


def encoded_columns(predictors: Mapping[str, Any], encoder: Encoder) -> Iterator[Floats | Flags]:
    for name, number in encoder["numbers"].items():
        values = np.asarray(predictors[name], float)
        gaps = np.isnan(values)
        yield (np.where(gaps, number["median"], values) - number["mean"]) / number["scale"]
        if number["has_gaps"]:
            yield gaps
    for name, category in encoder["categories"].items():
        codes, labels = _labels(pd.Series(predictors[name])).factorize()
        position = _positions(category)
        level = np.array([position.get(each, -1) for each in labels.tolist()])[codes]
        yield from (level == common for common in range(len(category["common"])))
        if category["has_rare"]:
            yield level == -1


def _positions(category: Category) -> dict[str, int]:
    """A stored model may spell a level as the table did, such as `misc.` for `misc`."""
    stored = {level: number for number, level in enumerate(category["common"])}
    return {label(level): number for level, number in stored.items()} | stored


def _number(column: pd.Series) -> Number:
    values = column.astype(float)
    median = float(values.median()) if values.notna().any() else 0.0
    filled = values.fillna(median)
    scale = float(filled.std(ddof=0)) if filled.min() < filled.max() else 1.0
    return Number(median=median, mean=float(filled.mean()), scale=scale, has_gaps=values.hasnans)


def _category(column: pd.Series) -> Category:
    counts = _labels(column).value_counts()
    common = sorted(counts.index[counts >= max(10, len(column) // max(200, 2 * len(counts)))])
    return Category(common=common, has_rare=len(common) < len(counts))


def _labels(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna(GAP)
