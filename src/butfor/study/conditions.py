"""Tests on one column, which define the event and filter rows."""

import operator
import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Generic, Self, TypeVar

import pandas as pd
from pydantic import BeforeValidator, Discriminator, Tag, field_validator, model_validator

from butfor.schema import Number, Schema, Text, as_list
from butfor.tables.values import TRUTHS, labels, numbers, refuse_fill_values, truths

_BOUNDS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}


Bound = TypeVar("Bound")


def _as_text(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value


class _Test(Schema, Generic[Bound]):
    column: Text
    """The column to test. Alone, it must hold yes/no, true/false or 1/0."""
    above: Bound | None = None
    """Greater than this."""
    at_least: Bound | None = None
    """This or greater."""
    below: Bound | None = None
    """Less than this."""
    at_most: Bound | None = None
    """This or less."""
    equals: Annotated[
        list[Annotated[bool | int | float | str, BeforeValidator(_as_text)]],
        BeforeValidator(as_list),
    ] = []
    """One of these, in place of a bound."""

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        lower, upper = {"above", "at_least"}, {"below", "at_most"}
        if lower <= set(self.bounds) or upper <= set(self.bounds) or (self.equals and self.bounds):
            raise ValueError("takes `equals`, or at most one lower and one upper bound.")
        return self

    @property
    def bounds(self) -> dict[str, Bound]:
        return {name: bound for name in _BOUNDS if (bound := getattr(self, name)) is not None}

    def __str__(self) -> str:
        tests = [
            f"{name.replace('_', ' ')} {bound:{'' if isinstance(bound, date) else '.10g'}}"
            for name, bound in self.bounds.items()
        ]
        values = " or ".join(map(str, self.equals)) or "yes"
        return f"{self.column} {' and '.join(tests) or f'is {values}'}"


class Condition(_Test[Number]):
    """Bounds on a column or the values that it may equal. With neither, it holds yes or no."""


class Event(Condition):
    """The condition that makes a row an event, and the report's words for it."""

    label: Text | None = None
    """What one event is called, with its article, such as `a large fire`."""
    units: Text | None = None
    """The units of the bounds, such as `hectares`. They are printed, and convert nothing."""


class Period(_Test[date]):
    """Bounds on a column of dates. Each stands for its whole day."""

    @field_validator(*_BOUNDS, mode="before")
    @classmethod
    def _written_out(cls, bound: object) -> object:
        if bound is not None and not is_day(bound):
            raise ValueError("must be a date such as 2010-06-01, since the other bound is one.")
        return bound


def is_day(value: object) -> bool:
    return isinstance(value, date) or bool(re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)))


def _form(given: object) -> str:
    keys = given if isinstance(given, Mapping) else getattr(given, "bounds", {})
    return "[days]" if any(is_day(keys.get(name)) for name in _BOUNDS) else "[values]"


Filter = Annotated[
    Annotated[Condition, Tag("[values]")] | Annotated[Period, Tag("[days]")], Discriminator(_form)
]


def lies_in(dates: pd.Series, period: Period) -> pd.Series:
    """As `holds`, for dates."""
    met = pd.Series(True, index=dates.index)
    for name, day in period.bounds.items():
        met &= _BOUNDS[name](dates.dt.normalize(), pd.Timestamp(day))
    return met.astype("boolean").mask(dates.isna())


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
