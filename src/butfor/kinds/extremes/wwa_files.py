"""World Weather Attribution's result tables, in and out.

A column may end in its world's name. Otherwise their cooler world (`attr`, or `pi`) and their
warmer one (`proj`) stand for a study's first of each.
"""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.extremes.answers import ANSWER_COLUMNS, INTERVAL, TODAY, Ensemble, Observed
from butfor.kinds.extremes.climate import FURTHER
from butfor.kinds.extremes.model import Link
from butfor.messages import about, listed, refuse_cells, shown
from butfor.tables.headers import column, has_column
from butfor.tables.values import labels, texts, truths

ENDS = ["est", "lower", "upper"]
GROUPS = {
    "dataset": "obs",
    "observations": "obs_synth",
    "model": "models",
    "models": "model_synth",
    "weighted": "synth",
}
_NAMES = ("model", "dataset", "name")
_GRADES = {"seasonal": "seasonal_cycle", "spatial": "spatial_pattern"}
Stems = dict[str, tuple[str, str]]
"""From the start of a column's name to its quantity and world."""


def _changes(link: Link, world: str, form: str) -> Stems:
    names = {"PR": "risk_ratio", "dI-abs": "absolute_change"}
    names["dI-abs" if link == "shift" else "dI-rel"] = "intensity_change"
    return {form.format(name): (quantity, world) for name, quantity in names.items()}


def _shape_stems(link: Link, before: str) -> Stems:
    spread = "sigma0" if link == "shift" else "disp"
    return {before + spread: ("spread", TODAY), before + "shape": ("shape", TODAY)}


def _model_stems(changes: Mapping[str, float], link: Link) -> Stems:
    stems = _shape_stems(link, "eval_")
    for stage, sign in (("attr", -1), ("proj", 1)):
        for world in [name for name, change in changes.items() if sign * change > 0][:1]:
            stems |= _changes(link, world, stage + "_{}")
    return stems


def _stems_in(
    table: pd.DataFrame, changes: Mapping[str, float], link: Link, stages: Mapping[str, int]
) -> Stems:
    """`stages` are the starts of the columns' names, each with the sign of its world's change."""
    stems: Stems = {}
    for stage, sign in stages.items():
        named = [w for w in changes if _plain(f"{stage}PR-{w}_est") in map(_plain, table.columns)]
        others = [w for w, change in changes.items() if sign * change > 0 and w not in named]
        # A world that has columns of its own, such as `pineutral`, is not their `pi`.
        for world in [] if {"pi", "preindustrial"} & set(named) else others[:1]:
            stems |= _changes(link, world, stage + "{}") | _changes(link, world, stage + "{}-pi")
        for world in named:
            stems |= _changes(link, world, stage + "{}-" + world)
        wanted = [stem for stem, (name, _) in stems.items() if name == "intensity_change"]
        is_there = any(_plain(f"{stem}_est") in map(_plain, table.columns) for stem in wanted)
        if others and sign < 0 and not is_there:
            found = listed(name for name in table if re.search(r"(?i)dI.*_est$", name))
            raise ButforError(
                f"It has no results for the world {shown(others[0])}: no column `{wanted[0]}_est`. "
                + (f"Name the world as one of {found} does." if found else "Is it WWA's table?")
            )
    return stems


def read_models(tables: Frames, changes: Mapping[str, float], link: Link) -> Ensemble:
    """From tables with a row for each model."""
    models = [pd.DataFrame(columns=["model", "covariate", "included", "reason"])]
    found = [pd.DataFrame(columns=ANSWER_COLUMNS).astype(dict.fromkeys(ANSWER_COLUMNS[3:], float))]
    for name, table in tables.items():
        with about(name):
            stems = _stems_in(table, changes, link, {"attr_": -1, "proj_": 1})
            own = _long(table, stems | _shape_stems(link, "eval_"))
            has_choice = has_column(table, "include")
            chosen = truths(column(table, "include")).fillna(0) if has_choice else np.nan
        found.append(own.rename(columns={"name": "model"}))
        listing = pd.DataFrame({"model": _names(table), "covariate": "published"})
        has_results = listing["model"].isin(own.loc[own["world"] != TODAY, "name"])
        reason = pd.Series("Its published results are blank.", listing.index).mask(has_results)
        grades = {
            ours: labels(column(table, x)) for x, ours in _GRADES.items() if has_column(table, x)
        }
        models.append(listing.assign(included=chosen, reason=reason, **grades))
    return Ensemble(pd.concat(models, ignore_index=True), pd.concat(found, ignore_index=True))


def read_observed(table: pd.DataFrame, changes: Mapping[str, float], link: Link) -> pd.DataFrame:
    """From a table with a row for each data set."""
    stems = _stems_in(table, changes, link, {"": -1})
    return _long(table, stems).rename(columns={"name": "dataset"})


def read_synthesis(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The observed rows and the models' rows of a synthesis, ready for `synthesise`."""
    rows = table.rename(columns={"model": "name", "est": "estimate"})
    return rows[rows["group"] == "obs"], rows[rows["group"] == "models"]


def _long(table: pd.DataFrame, stems: Stems) -> pd.DataFrame:
    columns, names, parts = {_plain(name): name for name in table}, _names(table), []
    for stem, (quantity, world) in stems.items():
        if all(_plain(f"{stem}_{end}") in columns for end in ENDS):
            values = [_numbers(table[columns[_plain(f"{stem}_{end}")]]) for end in ENDS]
            part = pd.concat([names, *values], axis=1, keys=["name", *INTERVAL])
            refuse_cells(values[1], part["lower"] > part["upper"], "is above its upper limit.")
            if _is_of_the_future(stem):
                part[INTERVAL] = part[INTERVAL] / (1 - part[INTERVAL] / 100).clip(lower=0)
            parts.append(part.dropna().assign(quantity=quantity, world=world, failed=np.nan))
    if not any((part["quantity"] == "intensity_change").any() for part in parts):
        raise ButforError("It has no change in intensity for any of the study's worlds.")
    found = pd.concat(parts, ignore_index=True)
    return found.drop_duplicates(["name", "quantity", "world"], keep="last")


def _names(table: pd.DataFrame) -> pd.Series:
    """R writes them first, under no header; unless it is told not to, or numbers the rows."""
    header = next((name for name in table if _plain(name) in _NAMES), table.columns[0])
    names = texts(table[header])
    if re.search(r"_(est|lower|upper)$|^include$", _plain(header)) or names.isna().any():
        raise ButforError("Its rows need names, in its first column or in one called `model`.")
    refuse_cells(names, names.duplicated(), "appears twice, and would count double.")
    return names


def _is_of_the_future(stem: str) -> bool:
    """Their projected change is a share of the future's level, and ours of today's."""
    return stem.startswith("proj_dI-rel")


def _plain(name: str) -> str:
    """R turns hyphens into dots, and people change the case."""
    return re.sub(r"[-._]", "_", name.casefold())


def _numbers(values: pd.Series) -> pd.Series:
    """Unlike a reading, these may be `Inf`."""
    found = pd.to_numeric(texts(values), errors="coerce").astype(float)
    refuse_cells(values, found.isna() & texts(values).notna(), "is not a number.")
    return found


def models_table(
    ensemble: Ensemble, changes: Mapping[str, float], link: Link, period: float
) -> pd.DataFrame:
    table = _wide(ensemble.answers, "model", _model_stems(changes, link))
    chosen = ensemble.models.set_index("model")["included"].map({True: "Y", False: "N"})
    return table.assign(return_period=period, include=chosen).reset_index()


def observed_table(observed: Observed, changes: Mapping[str, float], link: Link) -> pd.DataFrame:
    stems = _shape_stems(link, "") | {"return-period": ("return_period", TODAY)}
    for world in changes:
        stems |= _changes(link, world, "{}-" + world)
    fits = observed.fits.set_index("dataset")
    names = {"location": "mu0", "scale": "sigma0", "trend": "alpha-gmst"}
    names |= {name: name.replace(FURTHER, "alpha-", 1) for name in fits if name.startswith(FURTHER)}
    names |= {"event": "event-magnitude", "aic": "aic", "years": "n"}
    estimates = fits[list(names)].rename(columns=names).add_suffix("_est")
    wide = _wide(observed.answers, "dataset", stems)
    return estimates.join(wide.drop(columns=estimates.columns, errors="ignore")).reset_index()


def synthesis_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The weighted row carries the unweighted interval as its widened one."""
    rows, wide = rows.copy(), ["wide_lower", "wide_upper"]
    unweighted = rows.loc[rows["group"] == "unweighted", ["lower", "upper"]]
    rows.loc[rows["group"] == "weighted", wide] = unweighted.to_numpy()
    rows = rows.assign(group=rows["group"].map(GROUPS)).dropna(subset="group")
    names = ["group", "model", *ENDS, "l_wb", "u_wb", "stand_in"]
    return rows[["group", "name", *INTERVAL, *wide, "stand_in"]].set_axis(names, axis=1)


def _wide(found: pd.DataFrame, name: str, stems: Stems) -> pd.DataFrame:
    parts = [
        found[(found["quantity"] == quantity) & (found["world"] == world)]
        .set_index(name)[INTERVAL]
        .pipe(lambda own, stem=stem: own / (1 + own / 100) if _is_of_the_future(stem) else own)
        .set_axis([f"{stem}_{end}" for end in ENDS], axis=1)
        for stem, (quantity, world) in stems.items()
    ]
    return pd.concat(parts, axis=1)
