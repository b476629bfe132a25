"""From the datasets as they are stored to the arguments of the statistics."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from butfor.answers.table import Answers
from butfor.climate.linked import Link, Links
from butfor.kinds.deaths import learners, self_test, shapes
from butfor.kinds.deaths.attribution import Accounts, attribute
from butfor.kinds.deaths.curves import Response, response_of
from butfor.kinds.deaths.fitting import fit_places
from butfor.kinds.deaths.parts import Parts
from butfor.kinds.deaths.published import clean_curves, published_response
from butfor.kinds.deaths.series import WHOLE, series_of
from butfor.kinds.deaths.settings import DeathsSettings, DeathsStudy
from butfor.kinds.deaths.specifications import Specification, specifications_for
from butfor.kinds.deaths.truths import TRUTHS
from butfor.kinds.deaths.verdict import Diagnostics, checks_of
from butfor.kinds.deaths.warmings import Warmings
from butfor.learning.parallel import Compute
from butfor.messages import about
from butfor.study.observations import Observations

Responses = dict[str, Response]
ALL_YEAR_MONTHS = 10


def fit_curves(
    days: pd.DataFrame, published: pd.DataFrame | None, settings: DeathsSettings
) -> pd.DataFrame:
    """Each group's and place's own fit, or else the published curves."""
    if published is not None:
        return clean_curves(published, settings.study)
    specifications, fits = _specifications(days, settings.study), []
    for group in days["group"].unique():
        with about(f"Group {group}" if group else "The curve"):
            own = fit_places(series_of(days, group), specifications, Compute.of(settings))
        fits.append(own.assign(group=group))
    return pd.concat(fits, ignore_index=True)


def pool_curves(days: pd.DataFrame, fits: pd.DataFrame, study: DeathsStudy, seed: int) -> Responses:
    """Each step that needs them makes them again, which is quicker than storing their draws."""
    groups = days["group"].unique()
    if study.curves:
        return {
            each: published_response(series_of(days, each), fits, study, seed) for each in groups
        }
    above, unit = study.outcome.heat_above, study.reading.unit
    return {
        group: response_of(
            series_of(days, group),
            _specifications(days, study),
            fits[fits["group"] == group],
            side=study.side,
            minimum=None if above is None else (above - unit.zero) * unit.size,
            seed=seed,
        )
        for group in groups
    }


def count_deaths(
    days: pd.DataFrame,
    fits: pd.DataFrame,
    found: Observations,
    warmings: Warmings,
    settings: DeathsSettings,
) -> tuple[Answers, Accounts]:
    responses = pool_curves(days, fits, settings.study, settings.seed)
    asked = Parts(found, settings.study, list(responses))
    return attribute(responses, warmings, asked, settings.confidence)


def try_known_truths(
    days: pd.DataFrame, fits: pd.DataFrame, settings: DeathsSettings
) -> pd.DataFrame:
    study, seed = settings.study, settings.seed
    if study.curves or not settings.replicates:
        return pd.DataFrame(columns=self_test.COLUMNS)
    response = pool_curves(days[days["group"] == WHOLE], fits, study, seed)[WHOLE]
    log_risk = np.mean([each.log_risk(np.array([each.hot])) for each in response.own])
    experiment = self_test.Experiment(
        self_test.sample_of(response.places, seed),
        list(response.curves),
        study.side,
        risk=float(np.exp(log_risk).clip(1.05, 2)),
        dispersion=fits.loc[fits["group"] == WHOLE, "dispersion"].median(),
        seed=seed,
    )
    tasks = [(truth, number) for truth in TRUTHS for number in range(settings.replicates)]
    found = Compute.of(settings).map(self_test.replicate, experiment, tasks, label="Testing itself")
    return pd.concat(found.values(), ignore_index=True)


def examine_curves(
    days: pd.DataFrame, fits: pd.DataFrame, found: Observations, settings: DeathsSettings
) -> Diagnostics:
    study, confidence, seed = settings.study, settings.confidence, settings.seed
    response = pool_curves(days[days["group"] == WHOLE], fits, study, seed)[WHOLE]
    curves, none = shapes.curve_table(response, study, confidence), pd.DataFrame()
    if study.curves:
        return Diagnostics(curves, none, none, none, none, none, none)
    own, years = fits[fits["group"] == WHOLE], shapes.year_table(response)
    weather = found.columns[study.warmed_columns].drop(columns=study.temperature)
    residuals = learners.residuals_of(response, weather, settings.trees, seed)
    borrowers = fits[(fits["specification"] == 0) & (fits["lacks"] != "")]
    return Diagnostics(
        curves,
        shapes.lag_table(response, own, confidence, seed),
        years,
        shapes.adaptation(years, confidence),
        learners.what_is_missed(residuals, settings.learners, Compute.of(settings)),
        pd.DataFrame(map(asdict, response.curves)).astype({"percentiles": str, "search": str}),
        borrowers[["group", "place", "lacks"]],
    )


def check_curves(
    days: pd.DataFrame,
    fits: pd.DataFrame,
    found: Observations,
    warmings: Warmings,
    diagnostics: Diagnostics,
    replicates: pd.DataFrame,
    links: Links,
    settings: DeathsSettings,
) -> pd.DataFrame:
    response = pool_curves(days[days["group"] == WHOLE], fits, settings.study, settings.seed)[WHOLE]
    study = settings.study
    by_world = {world: Link.of(world, study, links, settings.seed) for world in study.worlds}
    asked = Parts(found, study, [WHOLE])
    return checks_of(response, warmings, asked, diagnostics, replicates, by_world)


def _specifications(days: pd.DataFrame, study: DeathsStudy) -> list[Specification]:
    dates = days.loc[days["is_fitted"], "date"].drop_duplicates()
    is_all_year = dates.dt.month.nunique() >= ALL_YEAR_MONTHS
    return specifications_for(
        int(days["step"].iloc[0]), is_all_year=is_all_year, lags=study.lags, side=study.side
    )
