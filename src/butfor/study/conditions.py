"""Tests on one column, which define the event and filter rows."""

# ruff: noqa: RUF012  (pydantic copies mutable defaults)

import operator
from typing import Annotated, Self

import pandas as pd
from pydantic import BeforeValidator, model_validator

from butfor.schema import Number, Schema, Text, as_list
from butfor.tables.values import TRUTHS, labels, numbers, refuse_fill_values, truths

_BOUNDS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}


class Condition(Schema):
    """Bounds on a column or the values that it may equal. With neither, it holds yes or no."""

    column: Text
    above: Number | None = None
    at_least: Number | None = None
    below: Number | None = None
    at_most: Number | None = None
    equals: Annotated[list[bool | int | float | str], BeforeValidator(as_list)] = []

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        lower, upper = {"above", "at_least"}, {"below", "at_most"}
        if lower <= set(self.bounds) or upper <= set(self.bounds) or (self.equals and self.bounds):
            raise ValueError("takes `equals`, or at most one lower and one upper bound.")
        return self

    @property
    def bounds(self) -> dict[str, float]:
        return {name: bound for name in _BOUNDS if (bound := getattr(self, name)) is not None}

    def __str__(self) -> str:
        tests = [f"{name.replace('_', ' ')} {bound:.10g}" for name, bound in self.bounds.items()]
        values = " or ".join(map(str, self.equals)) or "yes"
        return f"{self.column} {' and '.join(tests) or f'is {values}'}"


def holds(values: pd.Series, condition: Condition) -> pd.Series:
    """Whether each value meets the condition, as nullable booleans: a blank is neither."""
    if condition.bounds:
        found = numbers(values)
        refuse_fill_values(found)
        met = pd.Series(True, index=found.index)
        for name, bound in condition.bounds.items():
            met &= _BOUNDS[name](found.to_numpy(), bound)  # in the column's own precision
    else:
        found, wanted = labels(values), labels(pd.Series(condition.equals, dtype=object))
        only_truths = pd.concat([found.dropna(), wanted]).isin(TRUTHS).all()
        if only_truths or all(isinstance(value, bool) for value in condition.equals):
            met = truths(values).isin(truths(wanted) if condition.equals else [1.0])
        else:
            refuse_fill_values(pd.to_numeric(found, errors="coerce"))
            met = found.isin(wanted)
    return met.astype("boolean").mask(found.isna())
