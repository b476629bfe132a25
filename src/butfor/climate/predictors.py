"""The predictors that learners see, computed the same way in every world."""

import numpy as np
import pandas as pd

from butfor.climate.checks import refuse_impossible_humidity
from butfor.climate.humidity import relative_humidity, vapour_pressure_deficit
from butfor.errors import ButforError
from butfor.messages import about, shown
from butfor.study.columns import categories, clean_columns, clean_months
from butfor.study.derived import Derived, import_function
from butfor.study.events import Study
from butfor.study.formulas import evaluate
from butfor.tables.values import numbers

_COMPASS = dict(enumerate(["north", "east", "south", "west"]))


def predictors_of(raw: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The predictors of new rows, which need no outcome. No row is dropped or moved."""
    table = raw.reset_index(drop=True)
    columns = clean_columns(table, study.predictor_columns + study.indices, study)
    refuse_impossible_humidity(columns, study, rows="row " + (table.index + 1).astype("str"))
    month = clean_months(table, study) if "month" in study.ingredients else None
    return derive_predictors(columns, month, study).set_axis(raw.index)


def derive_predictors(columns: pd.DataFrame, month: pd.Series | None, study: Study) -> pd.DataFrame:
    """`study.predictors` from clean columns: numbers as float64, categories as text."""
    known = {name: columns[name] for name in columns}
    needed = set(study.ingredients)
    if month is not None:
        known["month"] = _typed(month.rename("month"), study)
    if study.weather and needed & (set(study.built_in) - {"month"}):
        relative = relative_humidity(columns, study.weather)
        deficit = vapour_pressure_deficit(columns[study.weather.temperature.column], relative)
        known = {"relative_humidity": relative, "vpd": deficit} | known
    for name, recipe in study.derived.items():
        if name in needed:
            with about(f"Derived predictor {shown(name)}"):
                inputs = pd.DataFrame({each: known[each] for each in recipe.inputs})
                known[name] = _typed(_derive(inputs, recipe).rename(name), study)
                _refuse_undefined(known[name], inputs)
    return pd.DataFrame(
        {
            name: known[name].astype("str" if study.is_categorical(name) else "float64")
            for name in study.predictors
        },
        copy=False,
    )


def compass_point(bearing: pd.Series) -> pd.Series:
    """The nearest cardinal direction to a bearing in degrees. GIS tools write -1 for flat."""
    return ((bearing + 45) % 360 // 90).map(_COMPASS).astype("str").mask(bearing == -1)


def _typed(values: pd.Series, study: Study) -> pd.Series:
    if study.is_categorical(values.name):
        return categories(values, study)
    return numbers(values, advice="If these are categories, list it under `categorical`.")


def _derive(inputs: pd.DataFrame, recipe: Derived) -> pd.Series:
    if recipe.formula:
        values = evaluate(recipe.formula, {name: inputs[name].to_numpy(float) for name in inputs})
        # A comparison would otherwise turn a gap into "no".
        return pd.Series(values, index=inputs.index).where(inputs.notna().all(axis=1))
    if recipe.function:
        return _call_by_row(recipe.function, inputs[recipe.columns])
    return compass_point(inputs[recipe.compass])


def _call_by_row(path: str, inputs: pd.DataFrame) -> pd.Series:
    """Call the user's function, which must not, say, subtract a mean: that undoes a warming."""
    values = _call(path, inputs)
    some = inputs.iloc[len(inputs) // 2 :]
    whole, part = values[some.index], _call(path, some)
    numeric = whole.dtype.kind == part.dtype.kind == "f"
    if not (np.allclose(whole, part, equal_nan=True) if numeric else _same_text(whole, part)):
        raise ButforError(f"{path} must compute each row from that row alone, without randomness.")
    return values


def _same_text(left: pd.Series, right: pd.Series) -> bool:
    return bool(left.astype("str").equals(right.astype("str")))


def _call(path: str, inputs: pd.DataFrame) -> pd.Series:
    function = import_function(path)
    try:
        result = np.asarray(function(*(values.copy() for _, values in inputs.items())))
    except Exception as error:  # the user's code may fail in any way
        raise ButforError(f"{path} failed: {type(error).__name__}: {error}") from error
    if result.shape != (len(inputs),):
        raise ButforError(f"{path} must return one value for each row.")
    return pd.Series(result, index=inputs.index)


def _refuse_undefined(values: pd.Series, inputs: pd.DataFrame) -> None:
    """A gap that appears in one world only would pass for an effect of warming."""
    if values.dtype == "str":
        return
    undefined = np.isinf(values) | (values.isna() & inputs.notna().all(axis=1))
    if undefined.any():
        example = inputs[undefined].iloc[0]
        given = ", ".join(f"{name} = {shown(value)}" for name, value in example.items())
        raise ButforError(f"It has no finite value in {undefined.sum():,} rows, as where {given}.")
