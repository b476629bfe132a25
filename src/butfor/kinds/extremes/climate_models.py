"""Climate models: each is fitted at the observed return period, and graded against observations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.extremes.answers import (
    ANSWER_COLUMNS,
    Change,
    Ensemble,
    Observed,
    answers,
    pick,
)
from butfor.kinds.extremes.climate import WARMING, Climate, centred
from butfor.kinds.extremes.fitted import Fitted
from butfor.kinds.extremes.observed import points, usable
from butfor.kinds.extremes.sampling import normal
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.kinds.extremes.wwa_files import read_models
from butfor.messages import nearest, shown
from butfor.seeds import rng_for

FEWEST_YEARS = 30
GRADES = ["good", "reasonable", "bad"]
GRADED = ("spread", "shape")
PATTERNS = ("seasonal_cycle", "spatial_pattern")  # graded as the models are read
CHANGES = ("intensity_change", "absolute_change", "risk_ratio")
LISTED = ["model", "runs", "years", "covariate", "grade", "included", "reason"]
LONG = 1000  # years: so many need no bootstrap
_MEMBER = re.compile(r"[-_. ](r|run|member)[-_ ]?\d+(i\d+p\d+(f\d+)?)?(?![^-_. ])", re.IGNORECASE)


def fit_models(
    model_series: pd.DataFrame,
    tables: Frames,
    series: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    settings: ExtremesSettings,
) -> Ensemble:
    """Three fits each: the observed years, to grade; all up to the event; and the whole run."""
    study = settings.study
    theirs = {name: table for name, table in tables.items() if name != study.results}
    published = read_models(theirs, climate.published_changes, study.plain_link)
    is_main = series["dataset"] == observed.fits["dataset"].iloc[0]
    years = series.loc[is_main & series["complete"], "year"]
    names = _model_names(model_series["model"].unique())
    rows = model_series.reindex(columns=model_series.columns.union(["run", "problem", *PATTERNS]))
    rows["run"] = rows["model"] + rows["run"].astype("str").fillna("")
    rows["model"] = rows["model"].map(names)
    span, period = (years.min(), years.max()), observed.fits.iloc[0].get("shared_period")
    listed, found = [], [published.answers]
    for _, runs in rows.groupby("model", sort=False):
        about, own = _fit_model(runs, span, period, climate, settings)
        listed.append(about)
        found += own
    listing = pd.concat([pd.DataFrame(listed), published.models], ignore_index=True)
    for name in listing.loc[listing["model"].duplicated(), "model"]:
        raise ButforError(f"The model {shown(name)} appears twice, and would count double.")
    table = pd.concat(found, ignore_index=True)
    return Ensemble(_judged(listing, table, observed.answers, names, study), table[ANSWER_COLUMNS])


def family_of(name: str) -> str:
    """A model's name without its run's, such as `_r2i1p1f1`."""
    return _MEMBER.sub("", name)


def _model_names(given: Sequence[str]) -> dict[str, str]:
    """Runs that are listed as models are one model all the same."""
    families = Counter(map(family_of, given))
    return {name: family_of(name) if families[family_of(name)] > 1 else name for name in given}


def _fit_model(
    rows: pd.DataFrame,
    observed_years: tuple[int, int],
    period: float,
    climate: Climate,
    settings: ExtremesSettings,
) -> tuple[dict[str, Any], list[pd.DataFrame]]:
    """Its row in the list of models, and its answers."""
    study, about = settings.study, rows[["model", *PATTERNS]].iloc[0].to_dict()
    if rows["problem"].notna().all():
        return about | {"reason": rows["problem"].iloc[0]}, []
    rows = rows[rows["problem"].isna()].astype({"complete": bool})
    has_own = WARMING in rows and rows[WARMING].notna().any()
    length = rows.loc[rows["complete"] & (rows["year"] <= climate.year), "year"].nunique()
    about |= {"years": length, "covariate": "own" if has_own else "study's"}
    until = (study.models and study.models.until) or np.inf
    worlds = [each for each in climate.compared(with_doubt=False) if not each.others]
    if length < FEWEST_YEARS:
        reason = f"It has {length} years up to {climate.year}, and needs {FEWEST_YEARS}."
        return about | {"reason": reason}, []
    try:
        runs = _runs(rows, climate, has_own)
        # A run must get at least halfway to a warmer world.
        warmings = pd.concat(each.covariates for each, _ in runs)
        reach = 2 * warmings.loc[warmings["year"] <= until, WARMING].max()
        stages = [
            ((-np.inf, climate.year), [each for each in worlds if each.warming < 0], CHANGES),
            (observed_years, [], GRADED),
            ((-np.inf, until), [each for each in worlds if 0 < each.warming <= reach], CHANGES),
        ]
        found = [
            (own := _fit(runs, years, changes, period, settings))[own["quantity"].isin(wanted)]
            for years, changes, wanted in stages
            if changes or wanted == GRADED
        ]
    except ButforError as error:
        return about | {"reason": str(error)}, []
    return about | {"runs": len(runs)}, [each.assign(model=about["model"]) for each in found]


def _runs(
    rows: pd.DataFrame, climate: Climate, has_own: bool
) -> list[tuple[Climate, pd.DataFrame]]:
    """Each follows its own covariates, from one origin. Further ones are a model's own or none."""
    if not has_own:
        studys = climate.covariates.set_index("year")[WARMING]
        rows = rows.assign(**{WARMING: rows["year"].map(studys)}).dropna(subset=WARMING)
    names = [name for name in climate.names if name in rows and rows[name].notna().any()]
    means = rows.groupby("year")[names].mean()
    origin = (means - centred(means, climate.year).set_index("year")).loc[climate.year]
    runs = [run for _, run in rows.groupby("run") if run[WARMING].notna().any()]
    tables = [(run.groupby("year")[names].first() - origin).reset_index() for run in runs]
    climates = [replace(climate, covariates=table) for table in tables]
    return [(own, run[run["complete"]]) for own, run in zip(climates, runs, strict=True)]


def _fit(
    runs: list[tuple[Climate, pd.DataFrame]],
    years: tuple[float, float],
    changes: list[Change],
    period: float,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """One fit of all the runs that are long enough, so that they sharpen it."""
    # The event did not happen in the model, so its year is like any other there.
    event = settings.study.event.model_copy(update={"year": None, "in_fit": True})
    study, names = settings.study.model_copy(update={"event": event}), runs[0][0].names
    cut = [(own, run[run["year"].between(*years)]) for own, run in runs]
    cut = [each for each in cut if each[1]["year"].nunique() >= study.fewest_years] or cut
    every = [points(usable(run, own, study), names, study) for own, run in cut]
    pooled = pd.concat(each.assign(year=each["year"] + 10_000 * n) for n, each in enumerate(every))
    method = replace(study.fitting, model=replace(study.fitting.model, guarded=False))
    if study.method != "wwa" or pooled["year"].nunique() > LONG:
        method = replace(method, sampler=normal)
    rng = rng_for(settings.seed, "model", pooled["model"].iloc[0], *years)
    fitted = Fitted.of(method, pooled, names, study.tail, np.nan, period)
    if not (draws := next(fitted.each(settings.draws(), rng))):
        raise ButforError("Its fit failed.")
    return answers(draws, changes, settings.confidence)


def grade(model: pd.Series, observed: pd.DataFrame) -> str:
    """Against the envelope of the observed intervals: inside it, overlapping it, or neither."""
    lower, upper = observed["lower"].min(), observed["upper"].max()
    if lower <= model["estimate"] <= upper:
        return "good"
    return "reasonable" if model["lower"] <= upper and model["upper"] >= lower else "bad"


def _judged(
    models: pd.DataFrame,
    found: pd.DataFrame,
    observed: pd.DataFrame,
    names: dict[str, str],
    study: ExtremesStudy,
) -> pd.DataFrame:
    """A list of the user's comes first, then a published choice, and then the grade."""
    keep, chosen = (study.models.keep, study.models.include) if study.models else ("good", [])
    chosen = [names.get(name, name) for name in chosen]
    for name in set(chosen) - set(models["model"]):
        raise ButforError(
            f"models.include: there is no model {shown(name)}. {nearest(name, models['model'])}"
        )
    rows = []
    for model in models.to_dict("records"):
        own = found[(found["model"] == model["model"]) & found["quantity"].isin(GRADED)]
        grades = {
            row["quantity"]: grade(row, pick(observed, row["quantity"]))
            for _, row in own.iterrows()
            if row["quantity"] in observed["quantity"].to_numpy()
        }
        grades |= {n.replace("_", " "): model[n] for n in PATTERNS if model.get(n) in GRADES}
        worst = max(grades.values(), key=GRADES.index, default=None)
        if pd.notna(model["reason"]):
            reason = model["reason"]
        elif chosen:
            reason = "" if model["model"] in chosen else "It is not in `models.include`."
        elif pd.notna(model["included"]):
            reason = "" if model["included"] else "Its published results leave it out."
        elif worst is None:
            reason = "Its published results hold nothing to grade it by."
        else:
            poor = [name for name, one in grades.items() if GRADES.index(one) > GRADES.index(keep)]
            reason = f"It differs from the observations in {' and '.join(poor)}." if poor else ""
        rows.append(model | {"grade": worst, "included": not reason, "reason": reason})
    kinds = {"included": bool, "runs": "Int64", "years": "Int64", "grade": "str"}
    return pd.DataFrame(rows, columns=LISTED).astype(kinds)
