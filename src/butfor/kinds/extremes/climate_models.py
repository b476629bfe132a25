"""Climate models: each is fitted at the observed return period, and graded against observations."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.answers import INTERVAL, answers, pick
from butfor.kinds.extremes.climate import WARMING, Climate, centred
from butfor.kinds.extremes.observed import Observed, fit_series, named, points
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.learning.seeds import rng_for
from butfor.messages import nearest, shown

FEWEST_YEARS = 30
GRADES = ["good", "reasonable", "bad"]
GRADED = ("spread", "shape")
CHANGES = ("intensity_change", "absolute_change", "risk_ratio")
ANSWER_COLUMNS = ["model", "quantity", "world", *INTERVAL, "failed"]


@dataclass(frozen=True)
class Ensemble:
    models: pd.DataFrame
    """By `model`: its `years`, `covariate` and `grade`, whether `included`, and the `reason`."""
    answers: pd.DataFrame


def fit_models(
    model_series: pd.DataFrame,
    published: Ensemble,
    series: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    settings: ExtremesSettings,
) -> Ensemble:
    """Three fits each: the observed years, to grade; all up to the event; and the whole run."""
    study, is_main = settings.study, series["dataset"] == observed.fits["dataset"].iloc[0]
    years = series.loc[is_main & series["complete"], "year"]
    until = (study.models and study.models.until) or np.inf
    past = {world: change for world, change in climate.changes.items() if change < 0}
    models, found = [], [published.answers]
    for name, rows in model_series.groupby("model", sort=False):
        has_own = WARMING in rows and rows[WARMING].notna().any()
        length = (rows["complete"] & (rows["rank"] == 0) & (rows["year"] <= climate.year)).sum()
        about = {"model": name, "years": length, "covariate": "own" if has_own else "study's"}
        try:
            if length < FEWEST_YEARS:
                raise ButforError(
                    f"It has {length} years up to {climate.year}, and needs {FEWEST_YEARS}."
                )
            own, rows = _own_climate(rows, climate, has_own)
            future = _within_reach(
                own, rows.loc[rows["complete"] & (rows["year"] <= until), "year"]
            )
            stages = [
                (-np.inf, climate.year, past, CHANGES),
                (years.min(), years.max(), {}, GRADED),
                *[(-np.inf, until, future, CHANGES)] * bool(future),
            ]
            found += [
                _fit(
                    name,
                    rows[rows["year"].between(first, last)],
                    own,
                    changes,
                    wanted,
                    observed,
                    settings,
                )
                for first, last, changes, wanted in stages
            ]
        except ButforError as error:
            about["reason"] = str(error)
        models.append(about)
    listing = pd.concat([pd.DataFrame(models), published.models], ignore_index=True)
    for name in listing.loc[listing["model"].duplicated(), "model"]:
        raise ButforError(f"The model {shown(name)} appears twice, and would count double.")
    table = pd.concat(found, ignore_index=True)[ANSWER_COLUMNS]
    return Ensemble(_judged(listing, table, observed.answers, study), table)


def _own_climate(
    rows: pd.DataFrame, climate: Climate, has_own: bool
) -> tuple[Climate, pd.DataFrame]:
    """Further covariates are a model's own or none: it has El Niños of its own."""
    given = [name for name in climate.names if name in rows]
    covariates = rows.groupby("year")[given].first().dropna(axis=1, how="all")
    if not has_own:
        warming = climate.covariates.set_index("year")[WARMING].dropna()
        covariates.insert(0, WARMING, warming)
        rows = rows[rows["year"].between(warming.index.min(), warming.index.max())]
    return replace(climate, covariates=centred(covariates, climate.year)), rows.drop(columns=given)


def _within_reach(climate: Climate, years: pd.Series) -> dict[str, float]:
    """The warmer worlds that a model's run gets at least halfway to."""
    warmest = climate.covariates.loc[climate.covariates["year"].isin(years), WARMING].max()
    return {world: change for world, change in climate.changes.items() if 0 < change <= 2 * warmest}


def _fit(
    name: str,
    rows: pd.DataFrame,
    climate: Climate,
    changes: dict[str, float],
    wanted: tuple[str, ...],
    observed: Observed,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    # The event did not happen in the model, so its year is like any other there.
    event = settings.study.event.model_copy(update={"year": None, "in_fit": True})
    study = settings.study.model_copy(update={"event": event})
    period = observed.fits["shared_period"].iloc[0]
    fitted = fit_series(
        [points(rows, climate, study)], np.array([np.nan]), climate.names, study, period
    )
    if not fitted.fit.converged[0]:
        raise ButforError("Its fit failed.")
    rng = rng_for(settings.seed, "model", name, *changes)
    found = answers(
        fitted, changes, settings.inference(), rng, bounded=(*wanted, *["trend"] * bool(changes))
    )
    return named(found[found["quantity"].isin(wanted)], "model", [name])


def grade(model: pd.Series, observed: pd.DataFrame) -> str:
    """Against the envelope of the observed intervals: inside it, overlapping it, or neither."""
    lower, upper = observed["lower"].min(), observed["upper"].max()
    if lower <= model["estimate"] <= upper:
        return "good"
    return "reasonable" if model["lower"] <= upper and model["upper"] >= lower else "bad"


def _judged(
    models: pd.DataFrame, found: pd.DataFrame, observed: pd.DataFrame, study: ExtremesStudy
) -> pd.DataFrame:
    """A list of the user's comes first, then a published choice, and then the grade."""
    keep, chosen = (study.models.keep, study.models.include) if study.models else ("good", [])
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
    table = pd.DataFrame(
        rows, columns=["model", "years", "covariate", "grade", "included", "reason"]
    )
    return table.astype({"included": bool, "years": "Int64", "grade": "str"})
