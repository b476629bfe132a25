"""The keys of a study file as Markdown, from the settings' models and their docstrings."""

import ast
import inspect
import json
import textwrap
from collections.abc import Container, Iterator
from functools import cache
from itertools import pairwise, product
from typing import Any, get_args, get_origin

from markdown.extensions.toc import slugify
from pydantic import BaseModel

from butfor.kinds.extremes.index import Index
from butfor.kinds.extremes.settings import ExtremesStudy, Together
from butfor.study.conditions import Condition, Period
from butfor.study.run import RunSettings
from butfor.study.settings import Settings
from butfor.tables.units import Reading

Model = type[BaseModel]

FIRST_PAGE = "study-impacts.md"
# Their subclasses, or twins, have the same keys and stand in many places.
SHARED = {Condition: "A condition", Reading: "A reading"}
# A validator fills these in, so their declarations do not show the default.
BY_HAZARD = {(Index, "take")} | set(
    product((ExtremesStudy, Together), ("index", "distribution", "link", "tail"))
)
_WORDS = {"string": "text", "integer": "integer", "boolean": "boolean"}
# pydantic leaves a bound under its own name where a validator stands before it.
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_BOUNDS |= {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def keys_of(settings: type[RunSettings]) -> str:
    """A section for each model. What the page of impacts has already is linked, not repeated."""
    titles, told = _titles(settings), {} if settings is Settings else _titles(Settings)
    linked = {m: told.get(m, t) for m, t in titles.items() if m in told or t in SHARED.values()}
    names = {model.__name__: _mention(model, title) for model, title in titles.items()}
    sections = {title: model for model, title in titles.items() if model not in linked}
    if not told:
        sections |= {title: model for model, title in SHARED.items()}
        return "\n".join(_section(title, model, names) for title, model in sections.items())
    names |= {model.__name__: _mention(model, title, FIRST_PAGE) for model, title in linked.items()}
    same = keys_of(Settings).replace("](#", f"]({FIRST_PAGE}#").splitlines()
    return "\n".join(_unrepeated(_section(t, model, names), same) for t, model in sections.items())


def _titles(settings: type[RunSettings]) -> dict[Model, str]:
    """Each model goes by the first path by which a study file reaches it."""
    paths = {settings: "Beside the study"}
    for model, path in _nested(settings, ""):
        paths.setdefault(model, path)
    return {model: _title(model, paths) for model in paths}


def _unrepeated(section: str, told: Container[str]) -> str:
    lines = section.splitlines()
    same = [line for line in lines[4:] if line in told]
    if len(same) < 2:
        return section
    keys = ", ".join(line.split()[1] for line in same)
    also = textwrap.fill(f"As [for impacts]({FIRST_PAGE}): {keys}.", 100)
    return "\n".join([*(line for line in lines if line not in same), "", also, ""])


def added_keys(study: Model) -> str:
    """Only those that a kind's study adds to the one that it extends."""
    added = [key for key in study.model_fields if key not in study.__base__.model_fields]
    titles = {
        model: path
        for key in added
        for model, path in _models_in(study.model_fields[key].annotation, f"study.{key}")
    }
    names = {model.__name__: _mention(model, title) for model, title in titles.items()}
    nested = [_section(title, model, names) for model, title in titles.items()]
    return "\n".join([_section("study", study, names, added), *nested])


def description(model: Model, key: str) -> str:
    """The docstring below the key's latest declaration."""
    declared = next(each for each in model.__mro__ if key in inspect.get_annotations(each))
    if key not in _docstrings(declared):
        raise LookupError(f"{declared.__name__}.{key} needs a docstring on the line below it.")
    return " ".join(_docstrings(declared)[key].split())


@cache
def _docstrings(model: Model) -> dict[str, str]:
    body = ast.parse(textwrap.dedent(inspect.getsource(model))).body[0].body
    return {
        field.target.id: below.value.value
        for field, below in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


def _nested(model: Model, prefix: str) -> Iterator[tuple[Model, str]]:
    for name, field in model.model_fields.items():
        for inner, path in _models_in(field.annotation, prefix + (field.alias or name)):
            yield inner, path
            yield from _nested(inner, f"{path}.")


def _models_in(annotation: Any, path: str) -> Iterator[tuple[Model, str]]:
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation, path
    for part in get_args(annotation):
        yield from _models_in(part, f"{path}.NAME" if get_origin(annotation) is dict else path)


def _title(model: Model, paths: dict[Model, str]) -> str:
    if issubclass(model, Reading):
        return SHARED[Reading]
    if issubclass(model, Condition | Period):
        return SHARED[Condition]
    has_other_forms = list(paths.values()).count(paths[model]) > 1
    return paths[model] + (f" with {next(iter(model.model_fields))}" if has_other_forms else "")


def _mention(model: Model, title: str, page: str = "") -> str:
    words = (
        title.lower()
        if title in SHARED.values()
        else "keys" + "".join(title.partition(" with ")[1:])
    )
    link = f"[{words}]({page}#{slugify(title, '-')})"
    if issubclass(model, Reading):
        return f"{link} in {_either(f'`{unit}`' for unit in model.known_units)}"
    return link


def _section(title: str, model: Model, names: dict[str, str], only: Container[str] = ()) -> str:
    lines = [f"## {title}", "", "| Key | Meaning | Value (default) |", "|---|---|---|"]
    schemas = model.model_json_schema()["properties"]
    for name, field in sorted(model.model_fields.items(), key=lambda f: not f[1].is_required()):
        if only and name not in only:
            continue
        key = field.alias or name
        value, default = _value(schemas[key], names), _default(model, name, schemas[key])
        said = f"{value} ({default})" if default else value
        lines.append(f"| `{key}` | {description(model, name)} | {said} |")
    return "\n".join(lines) + "\n"


def _value(schema: dict[str, Any], names: dict[str, str]) -> str:
    if "$ref" in schema:
        return names[schema["$ref"].rpartition("/")[2]]
    if forms := schema.get("anyOf") or schema.get("oneOf"):
        return _either(_value(form, names) for form in forms if form.get("type") != "null")
    if "enum" in schema:
        return _either(f"`{each}`" for each in schema["enum"])
    if "prefixItems" in schema:
        return f"[{', '.join(_value(each, names) for each in schema['prefixItems'])}]"
    if "items" in schema:
        return f"[{_value(schema['items'], names)}, ...]"
    if schema["type"] == "object":
        return f"{{name: {_value(schema['additionalProperties'], names)}}}"
    bounds = [f"{sign} {schema[key]:.10g}" for key, sign in _BOUNDS.items() if key in schema]
    word = schema.get("format") or _WORDS.get(schema["type"], schema["type"])
    if {"minimum", "maximum"} <= set(schema):
        return f"{word}, {schema['minimum']:.10g} to {schema['maximum']:.10g}"
    return f"{word} {' and '.join(bounds)}".strip()


def _default(model: Model, name: str, schema: dict[str, Any]) -> str:
    field = model.model_fields[name]
    if (model, name) in BY_HAZARD:
        return "[by hazard](#defaults-by-hazard)"
    if field.is_required():
        return "**required**"
    if isinstance(field.default, BaseModel) or schema.get("default") in (None, "", [], {}):
        return ""
    by_effort = [
        f"at `{effort}`, {_written(sizes[name])}"
        for effort, sizes in getattr(model, "sizes", {}).items()
        if name in sizes
    ]
    return "; ".join([_written(field.default), *by_effort])


def _written(value: Any) -> str:
    """As in a study file."""
    text = json.dumps(value, default=lambda model: model.model_dump(exclude_defaults=True))
    return "`" + text.replace('"', "") + "`"


def _either(choices: Iterator[str]) -> str:
    *others, last = dict.fromkeys(choices)
    return f"{', '.join(others)} or {last}" if others else last
