"""Arithmetic on columns. A formula is walked as a syntax tree, and never run as Python."""

import ast
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from butfor.messages import shown

_MAX_LENGTH = 1000
_MAX_NODES = 300

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
# By name and number of arguments.
_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("abs", 1): np.abs,
    ("exp", 1): np.exp,
    ("log", 1): np.log,
    ("log10", 1): np.log10,
    ("sqrt", 1): np.sqrt,
    ("sin", 1): np.sin,
    ("cos", 1): np.cos,
    ("min", 2): np.minimum,
    ("max", 2): np.maximum,
    ("clip", 3): np.clip,
    ("where", 3): np.where,
}


def names_in(formula: str) -> list[str]:
    """The columns that a formula reads. Raises `ValueError` if it is anything but arithmetic."""
    names: list[str] = []

    def note(name: str) -> float:
        names.append(name)
        return 1.0

    _compute(formula, note)
    return list(dict.fromkeys(names))


def evaluate(formula: str, columns: Mapping[str, NDArray[np.float64]]) -> NDArray[np.float64]:
    """The formula's value in every row."""
    return _compute(formula, columns.__getitem__)


def _compute(formula: str, look_up: Callable[[str], Any]) -> NDArray[np.float64]:
    if len(formula) > _MAX_LENGTH:
        raise ValueError(f"a formula holds at most {_MAX_LENGTH:,} characters.")
    quoted = {f"_quoted_{n}": name for n, name in enumerate(re.findall("`([^`]+)`", formula))}
    stand_ins = iter(quoted)
    source = " ".join(re.sub("`[^`]+`", lambda _: next(stand_ins), formula).split())
    try:
        tree = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"{shown(formula)} is not a formula: {error.msg}.") from None
    if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > _MAX_NODES:
        raise ValueError("this formula is too long. Split it into several derived predictors.")
    with np.errstate(all="ignore"):
        return _value(tree, lambda name: look_up(quoted.get(name, name)))


def _value(node: ast.expr, look_up: Callable[[str], Any]) -> NDArray[np.float64]:
    def apply(function: Callable[..., Any], *operands: ast.expr) -> NDArray[np.float64]:
        return np.asarray(function(*(_value(each, look_up) for each in operands)), dtype=float)

    match node:
        case ast.Constant(int() | float() as number):
            return np.asarray(str(+number), dtype=float)  # a huge integer becomes infinite
        case ast.Name(name):
            return np.asarray(look_up(name), dtype=float)
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], operand)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], left, right)
        case ast.Compare(left, [comparison], [right]) if type(comparison) in _OPERATORS:
            return apply(_OPERATORS[type(comparison)], left, right)
        case ast.Call(ast.Name(name), operands, []) if (name, len(operands)) in _FUNCTIONS:
            return apply(_FUNCTIONS[name, len(operands)], *operands)
    raise ValueError(
        f"{shown(ast.unparse(node))} is not allowed in a formula. Use columns, numbers, "
        f"+ - * / ** %, comparisons and {', '.join(name for name, _ in _FUNCTIONS)}."
    )
