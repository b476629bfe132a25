"""The study's `derived` section: predictors computed from other columns, in every world."""

import re
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Self

from pydantic import model_validator

from butfor.errors import ButforError
from butfor.schema import Schema, Text, Texts
from butfor.study.formulas import names_in


class Derived(Schema):
    """A formula, a function with the columns to pass it, or a bearing to name by compass point."""

    formula: Text | None = None
    """Arithmetic on columns, such as `vpd * wind / 3.6`. It cannot run code."""
    function: Text | None = None
    """An import path, such as `indices.fire_danger`."""
    columns: Texts = []
    """What `function` gets, as pandas Series."""
    compass: Text | None = None
    """Bearings in degrees, to become north, east, south or west. -1 is a gap."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.formula, self.function, self.compass)) != 1:
            raise ValueError("needs exactly one of `formula`, `function` and `compass`.")
        if bool(self.function) != bool(self.columns):
            raise ValueError("`function` and `columns` go together.")
        if self.function and not re.fullmatch(r"\w+(\.\w+)*[.:]\w+", self.function):
            raise ValueError("`function` is an import path, such as indices.fire_danger.")
        if not self.inputs:
            raise ValueError("the formula uses no column.")
        return self

    @property
    def inputs(self) -> list[str]:
        if self.formula:
            return names_in(self.formula)
        return [self.compass] if self.compass else self.columns


def import_function(path: str) -> Callable[..., Any]:
    """The user's function at an import path."""
    try:
        function: Callable[..., Any] = resolve_name(path)
    except Exception as error:  # importing runs the user's module, which may fail in any way
        raise ButforError(f"Cannot import {path}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise ButforError(f"{path} is not a function.")
    return function
