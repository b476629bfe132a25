"""Tests on one column, which define the event and filter rows."""

import operator
from collections.abc import Sequence
from typing import Annotated, Self

import pandas as pd
from pydantic import BeforeValidator, model_validator

from butfor.inputs.schema import Number, Schema, Text, as_list
from butfor.inputs.values import Code, blank_out, labels, numbers, refuse_fill_values, truths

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
        tests = [f"{name.replace('_', ' ')} {bound:,.10g}" for name, bound in self.bounds.items()]
        values = " or ".join(map(str, self.equals)) or "yes"
        return f"{self.column} {' and '.join(tests) or f'is {values}'}"


def holds(values: pd.Series, condition: Condition, *, missing: Sequence[Code]) -> pd.Series:
    """Whether each value meets the condition, as nullable booleans: a blank is neither."""
    values = blank_out(values, missing)
    if condition.bounds:
        found = numbers(values)
        refuse_fill_values(found)
        met = pd.Series(True, index=found.index)
        for name, bound in condition.bounds.items():
            met &= _BOUNDS[name](found.to_numpy(), bound)  # in the column's own precision
    elif all(isinstance(value, bool) for value in condition.equals):
        found = truths(values)
        met = found.isin(condition.equals or [True])
    else:
        found = labels(values)
        refuse_fill_values(pd.to_numeric(found, errors="coerce"))
        met = found.isin(labels(pd.Series(condition.equals, dtype=object)))
    return met.astype("boolean").mask(found.isna())
