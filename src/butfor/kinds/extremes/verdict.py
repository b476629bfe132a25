"""The checks of each world. Its verdict is the worst of them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.answers.table import Answers
from butfor.arrays import Floats
from butfor.frames import stacked_by
from butfor.kinds.extremes import checks
from butfor.kinds.extremes.answers import TODAY, Change, Ensemble, Observed, interval_of, pick
from butfor.kinds.extremes.checks import AGREEMENT_WITH_REGION, CHECKS
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.estimates import OBSERVATIONS, in_standard_units
from butfor.kinds.extremes.physics import OWN, Prior, usual_prior
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.kinds.extremes.synthesis import synthesise, to_additive
from butfor.study.checks import Measure, Ruling, assess

TESTS = ("fit", "break", "persistence", "spread")
MODELS_REACH = 2  # K above the event's year, as far as the models' response is taken to hold


def judge(
    series: pd.DataFrame,
    second: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    tests: pd.DataFrame,
    simulation: pd.DataFrame,
    curve: pd.DataFrame,
    ensemble: Ensemble,
    synthesis: pd.DataFrame,
    priors: pd.DataFrame,
    places: pd.DataFrame,
    estimates: Answers,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """A row for each `world` and `check`."""
    study, judged, trend = settings.study, {}, _trend(observed, settings)
    event = observed.fits["event"].iloc[0]

    def of_the_warming(change: Change) -> Iterator[Ruling]:
        """Those of a world whose warming is not simply given."""
        answer = estimates.get("intensity_change", change.world)
        assert answer
        members = pick(synthesis, "intensity_change", change.world).query("group == 'model'")
        source = max(priors.loc[priors["world"] == change.world, "source"], default="")
        yield checks.of_the_models(answer.basis, members["name"], ensemble.models, source)
        if study.hazard in checks.PLAUSIBLE:
            found = _additive(in_standard_units(answer, study), study)
            claimed = trend if change.others else Interval(*found / abs(change.warming))
            yield checks.of_the_trend(trend, claimed, event, study)
        if change.is_doubtful:
            yield checks.of_the_emitter(change.warming, climate.year)
        if study.together:
            yield checks.of_the_second(has_models=bool(usual_prior(second, 1, study.second())))
        if study.covariate:
            yield checks.of_the_covariate(climate, series["year"])
        if places["latitude"].count() and not study.is_grid and study.method != "wwa":
            yield checks.of_the_neighbours(places.drop_duplicates("place"), trend)

    for change in climate.compared():
        world, has_models = change.world, estimates.headlines[change.world].basis != OBSERVATIONS
        own = observed.answers[observed.answers["world"].isin([world, TODAY])]
        covered = simulation.loc[simulation["world"].isin([world, TODAY]), "coverage"].min()
        measures = _of_the_record(series, tests, study, is_local=change.is_local)
        measures["coverage"] = np.maximum(settings.confidence - covered, 0)
        measures["failures"] = own["failed"].max()
        ruled = _of_the_event(series, pick(own, "return_period")["estimate"], tests, study)
        if not change.is_local:  # whose answer is about the record's own years
            measures["choices"] = _excluding_share(pick(curve, study.headline, world))
            measures["reach"] = _reach(change.warming, tests, has_models=has_models)
            ruled += of_the_warming(change)
        if (is_own := priors["world"] == world).any():
            # Models that missed the past are doubted for the future too.
            is_tested = is_own | (priors["world"].map(climate.changes) < 0)
            measures["agreement"] = _disagreement(trend, priors[is_tested], settings.confidence)
        is_built_in = (priors["source"] != OWN).any()
        limits = CHECKS | {"agreement": AGREEMENT_WITH_REGION} if is_built_in else CHECKS
        judged[world] = assess(measures, limits, ruled).apply(_explained, axis=1, tests=tests)
    return stacked_by(judged, "world")


def _additive(interval: Interval, study: ExtremesStudy) -> Floats:
    return to_additive(np.array(interval), study.change_scale)


def _trend(observed: Observed, settings: ExtremesSettings) -> Interval:
    """The response of ordinary years, by the observations alone."""
    rows = pick(observed.answers, "trend").rename(columns={"dataset": "name"})
    pooled = synthesise(rows, rows[:0], settings.study.change_scale, settings.confidence)
    return Interval(*_additive(interval_of(pooled[-1:]), settings.study))


def _of_the_event(
    series: pd.DataFrame, periods: pd.Series, tests: pd.DataFrame, study: ExtremesStudy
) -> list[Ruling]:
    if study.counts_days:
        return [checks.of_the_threshold(series, study)]
    return [checks.of_the_bound(periods, tests), checks.of_the_event(series, periods, study)]


def _of_the_record(
    series: pd.DataFrame, tests: pd.DataFrame, study: ExtremesStudy, *, is_local: bool
) -> dict[str, Measure]:
    """Of the worst data set. A given local warming needs no trend."""
    measures: dict[str, Measure] = {} if is_local else {"length": tests["years"].min()}
    if study.counts_days:
        reached = series["complete"] & (series["days"] > 0)
        measures["crossings"] = reached.groupby(series["dataset"]).sum().min()
    tested = tests.filter(["persistence"] if is_local else TESTS).dropna(axis=1, how="all")
    return measures | dict(tested.min())


def _explained(row: pd.Series, tests: pd.DataFrame) -> pd.Series:
    """A failed test's reason, with where the fault lies."""
    if (check := row["check"]) in TESTS and row["status"] != "supported":
        worst = tests.loc[tests[check].idxmin()]
        if len(tests) > 1:
            row["reason"] += f" That is in {worst['dataset']}."
        if check == "break":
            row["reason"] += f" The likeliest step is at the start of {worst['break_year']:.0f}."
    return row


def _excluding_share(curve: pd.DataFrame) -> Measure:
    own = curve.loc[curve["specification"] == 0, "estimate"]
    others = curve[curve["specification"] > 0]
    if own.empty or others["lower"].isna().all():
        return "No other specification could be fitted."
    excludes = (others["lower"] > own.iloc[0]) | (others["upper"] < own.iloc[0])
    return float(excludes[others["lower"].notna()].mean())


def _reach(change: float, tests: pd.DataFrame, *, has_models: bool) -> float:
    """Of that world or of the event's year, which may come long after the record's last."""
    warmest = tests["warmest"] + (MODELS_REACH if has_models else 0)
    beyond = np.maximum(tests["coolest"] - min(change, 0), max(change, 0) - warmest).clip(lower=0)
    return float((beyond / (warmest - tests["coolest"])).max())


def _disagreement(trend: Interval, priors: pd.DataFrame, confidence: float) -> float:
    """The largest, in standard errors."""
    rows = priors[list(Prior._fields)].to_numpy()
    return max(Prior(*row).disagreement(trend, confidence) for row in rows)
