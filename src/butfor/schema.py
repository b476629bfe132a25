"""The base of every settings model, and validation errors in plain words."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    FiniteFloat,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from butfor.errors import ButforError
from butfor.messages import nearest, shown

FILL_IN = "FILL_IN"
_MOST_PROBLEMS = 5

Model = TypeVar("Model", bound=BaseModel)


class Schema(BaseModel):
    """Settings that cannot be changed once read, and that refuse keys they do not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise ValueError(f"unknown key {shown(key)}. {nearest(str(key), known)}")
        return given


def _text(value: object) -> object:
    if isinstance(value, bool):
        words = "yes, on or true" if value else "no, off or false"
        raise ValueError(f"YAML reads a bare {words} as a boolean. Put the name in quotes.")
    if isinstance(value, int | float):
        raise ValueError(f"YAML read this name as the number {value}. Put it in quotes.")
    if isinstance(value, str) and not value.strip():
        raise ValueError("must not be empty.")
    return value.as_posix() if isinstance(value, PurePath) else value


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not yes or no.")
    return value


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        raise ValueError(
            f"{shown(name)} names files and metrics, so it must start with a letter or digit and "
            "hold at most 60 letters, digits, _ and -."
        )
    if name.casefold() == "observed":
        raise ValueError("'observed' is the table's own world. Choose another name.")
    return name


def as_list(value: object) -> object:
    """Let a list of one be written without brackets."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[list[Text], BeforeValidator(as_list)]
Name = Annotated[Text, AfterValidator(_safe_name)]
Number = Annotated[FiniteFloat, BeforeValidator(_not_boolean)]


def parse(model: type[Model], mapping: object) -> Model:
    """Validate settings, or raise one `ButforError` with a line for each problem."""
    if marks := dict.fromkeys(_unfilled(mapping, ())):
        raise ButforError(f"Replace the {FILL_IN} marks in the study file: {', '.join(marks)}.")
    try:
        return model.model_validate(mapping)
    except ValidationError as error:
        problems = list(dict.fromkeys(map(_describe, error.errors())))
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"... and {len(problems) - _MOST_PROBLEMS} more."]
    raise ButforError("\n".join(problems))


def _unfilled(value: object, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _unfilled(item, (*path, str(key)))
    elif isinstance(value, list):
        for item in value:
            yield from _unfilled(item, path)
    elif isinstance(value, str) and value == FILL_IN:
        yield ".".join(path)


def _describe(error: ErrorDetails) -> str:
    # Bracketed parts are pydantic's mark for a key, and our tags for the forms of a union.
    where = ".".join(str(part) for part in error["loc"] if not str(part).startswith("["))
    if error["type"] == "missing":
        what = "this key is required."
    elif error["type"] == "value_error":
        what = str(error["ctx"]["error"])
    elif error["type"] in ("model_type", "dict_type"):
        what = f"must hold keys and values, not {shown(error['input'])}."
    else:
        what = f"{error['msg']} (got {shown(error['input'])})."
    return f"{where}: {what}" if where else what
