"""The checks of each world. Its verdict is the worst of them."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy import stats

from butfor.climate.builtin import LAST_YEAR, human_warming
from butfor.kinds.extremes.answers import INTERVAL, pick
from butfor.kinds.extremes.checks import CHECKS, PLAUSIBLE
from butfor.kinds.extremes.climate import WARMING, Climate
from butfor.kinds.extremes.climate_models import Ensemble
from butfor.kinds.extremes.combining import scales
from butfor.kinds.extremes.observed import Observed, least_squares
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.kinds.extremes.synthesis import to_additive
from butfor.report.numbers import count, number
from butfor.study.checks import Measure, Ruling, Status, assess

TESTS = ("fit", "break", "persistence", "spread")
ORDINARY = 2  # years: an event with a shorter return period is no extreme


def judge(
    series: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    tests: pd.DataFrame,
    simulation: pd.DataFrame,
    curve: pd.DataFrame,
    ensemble: Ensemble,
    synthesis: pd.DataFrame,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """A row for each `world` and `check`."""
    study, rows = settings.study, []
    for world, change, is_local in climate.worlds[["world", "change", "is_local"]].to_numpy():
        own = observed.answers[observed.answers["world"].isin([world, ""])]
        combined = pick(synthesis, "intensity_change", world).set_index("group")
        covered = simulation.loc[simulation["world"].isin([world, ""]), "coverage"].min()
        measures = _of_the_record(series, observed, tests, study, is_local=is_local)
        measures["coverage"] = np.maximum(settings.confidence - covered, 0)
        if not is_local:  # whose answer is about the record's own years
            measures["choices"] = _excluding_share(pick(curve, study.headline, world))
        if study.method == "wwa" or study.counts_days:
            measures["failures"] = own["failed"].max()
        if not is_local and not (change > 0 and "models" in combined.index):
            beyond = np.maximum(tests["coolest"] - change, change - tests["warmest"]).clip(lower=0)
            measures["reach"] = (beyond / (tests["warmest"] - tests["coolest"])).max()
        if not study.counts_days:
            measures["agreement"] = _disagreement(combined, settings)
        rulings = [*_of_the_event(series, climate.year, own, tests, study)]
        if study.covariate and not is_local:
            rulings.append(_of_the_covariate(climate, series["year"]))
        if study.models:
            rulings.append(_of_the_models(ensemble, combined))
        if not is_local and "models" not in combined.index and study.hazard in PLAUSIBLE:
            rulings.append(_plausibility(pick(own, "intensity_change", world), change, study))
        found = [*assess(measures, CHECKS), *map(asdict, rulings)]
        rows += [{"world": world, **_with_its_place(row, tests)} for row in found]
    return pd.DataFrame(rows)


def _of_the_record(
    series: pd.DataFrame,
    observed: Observed,
    tests: pd.DataFrame,
    study: ExtremesStudy,
    *,
    is_local: bool,
) -> dict[str, Measure]:
    """A given local warming needs no trend. Each p-value allows for the number of data sets."""
    measures: dict[str, Measure] = {} if is_local else {"length": observed.fits["years"].min()}
    if study.counts_days:
        reached = series["complete"] & (series["days"] > 0)
        measures["crossings"] = reached.groupby(series["dataset"]).sum().min()
    tested = [name for name in (["persistence"] if is_local else TESTS) if name in tests]
    return measures | {name: min(1, len(tests) * tests[name].min()) for name in tested}


def _with_its_place(row: dict[str, Measure], tests: pd.DataFrame) -> dict[str, Measure]:
    if row["check"] not in TESTS or row["status"] == "supported":
        return row
    worst = tests.loc[tests[row["check"]].idxmin()]
    where = [f"in {worst['dataset']}"] * (len(tests) > 1)
    where += [f"at the start of {worst['break_year']:.0f}"] * (row["check"] == "break")
    return row | {"reason": f"{row['reason']} It is {', '.join(where)}."} if where else row


def _excluding_share(curve: pd.DataFrame) -> Measure:
    own, others = (
        curve.loc[curve["specification"] == 0, "estimate"],
        curve[curve["specification"] > 0],
    )
    if own.empty or others["lower"].isna().all():
        return "No other specification could be fitted."
    excludes = (others["lower"] > own.iloc[0]) | (others["upper"] < own.iloc[0])
    return float(excludes[others["lower"].notna()].mean())


def _disagreement(combined: pd.DataFrame, settings: ExtremesSettings) -> Measure:
    if "weighted" not in combined.index:
        return "Observations and climate models are not both used for this world."
    groups = combined.loc[["observations", "models"], INTERVAL].to_numpy(dtype=float)
    values = to_additive(groups, scales(settings.study.link)["intensity_change"])
    low, high = values[values[:, 0].argsort()]
    half = np.hypot(low[2] - low[0], high[0] - high[1])
    return float((high[0] - low[0]) / half * stats.norm.ppf((1 + settings.confidence) / 2))


def _of_the_event(
    series: pd.DataFrame, year: int, found: pd.DataFrame, tests: pd.DataFrame, study: ExtremesStudy
) -> Iterator[Ruling]:
    if study.counts_days:
        return
    periods = pick(found, "return_period")["estimate"]
    yield _first(
        (
            "bound",
            "The event and the fitted bound",
            "unsupported beyond it, caution if only it sets it",
        ),
        (
            np.isinf(periods).any(),
            "unsupported",
            "By the fit, the event cannot happen today, so it cannot be attributed.",
        ),
        (
            tests["is_unforeseen"].any(),
            "caution",
            "A fit without its year rules the event out, so its rarity rests on that one value.",
        ),
        (True, "supported", "The event lies within the range that the fit allows today."),
    )
    is_partial = bool(study.event.year) and study.event.value is None
    is_partial &= (series["value"].notna() & ~series["complete"] & (series["year"] == year)).any()
    yield _first(
        (
            "event",
            "The event itself",
            f"caution if partly observed, or commoner than 1 in {ORDINARY} years",
        ),
        (
            is_partial,
            "caution",
            f"The season of {year} has gaps or has not ended, so its extreme may be missing.",
        ),
        (
            periods.min() < ORDINARY,
            "caution",
            "Most years are more extreme than this event. Check its year, season and units.",
        ),
        (True, "supported", "It is more extreme than most years."),
    )


def _of_the_covariate(climate: Climate, years: pd.Series) -> Ruling:
    """The worlds are in K of global warming, so the user's covariate must be too."""
    own = climate.covariates[climate.covariates["year"].isin(years)].dropna(subset=WARMING)
    known = human_warming(own["year"].clip(upper=LAST_YEAR))
    slope = least_squares(own[WARMING].to_numpy(), known[:, None])[0]
    moves = f"It moves {number(slope, '.2f')} K for each K of human-induced warming."
    return _first(
        ("covariate", "The covariate", "caution outside 0.6 to 1.5"),
        (0.6 <= slope <= 1.5, "supported", moves),
        (True, "caution", f"The covariate may not be global temperature in K. {moves}"),
    )


def _of_the_models(ensemble: Ensemble, combined: pd.DataFrame) -> Ruling:
    used = (combined.index == "model").sum()
    tally = f"{used} of {len(ensemble.models)} climate models speak for this world."
    return _first(
        ("models", "Climate models", "caution below 3"),
        (used < 3, "caution", f"{tally} That is too few to show how far models differ."),
        (True, "supported", tally),
    )


def _plausibility(found: pd.DataFrame, change: float, study: ExtremesStudy) -> Ruling:
    """With no model to confirm it, a trend must at least be one that warming could cause."""
    low, high = PLAUSIBLE[study.hazard]
    limits = found[["lower", "upper"]] / abs(change)
    if study.link == "scale":
        limits = 100 * ((1 + found[["lower", "upper"]] / 100) ** (1 / abs(change)) - 1)
    units = "%" if study.hazard == "precipitation" else " °C"
    span = f"{count(low)} to {high}{units} for each °C of global warming"
    is_comparable = (study.link == "scale") == (study.hazard == "precipitation")
    return _first(
        ("plausibility", "Size of the trend", f"caution wholly outside {span}"),
        (
            not is_comparable,
            "not assessed",
            "The usual range is in percent, which needs `link: scale`.",
        ),
        (
            ((limits["lower"] > high) | (limits["upper"] < low)).any(),
            "caution",
            f"The trend lies outside the {span} that warming could explain. "
            "Cities, irrigation or a changed station may drive it.",
        ),
        (True, "supported", f"The trend is compatible with the {span} that warming could explain."),
    )


def _first(check: tuple[str, str, str], *cases: tuple[bool, Status, str]) -> Ruling:
    """The first case that holds, for a check given by its name, title and limits."""
    name, title, limits = check
    status, reason = next(case[1:] for case in cases if case[0])
    return Ruling(name, title, "", limits, status, reason)
