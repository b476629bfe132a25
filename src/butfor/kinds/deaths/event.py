"""`butfor event` for a date: that day as an episode of its own, from the stored curves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from butfor.answers.interval import DRAWS
from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.deaths import nodes
from butfor.kinds.deaths.burden import Warming, interval_of
from butfor.kinds.deaths.curves import Response, year_multipliers
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.kinds.deaths.fitting import lagged_basis, regression
from butfor.kinds.deaths.report.opening import cause, opening_of
from butfor.kinds.deaths.series import WHOLE
from butfor.kinds.deaths.settings import DeathsSettings, Episode
from butfor.kinds.deaths.verdict import judge_deaths
from butfor.messages import shown
from butfor.report.console import summary
from butfor.report.numbers import bracketed, number

_STORED = ("observations", "days", "warmings", "fits", "replicates", "diagnostics", "linked")
NEEDED = ["world_tables", *(f"deaths_{name}" for name in _STORED)]
_NAME = "day"


def describe_day(identifier: str, settings: DeathsSettings, load: Callable[[str], Any]) -> str:
    tables, found, days, warmings, fits, replicates, diagnostics, links = map(load, NEEDED)
    days, date = days[days["group"] == WHOLE], _date_of(identifier, found.cases, days["step"][0])
    title = f"the week of {date.day} {date:%B %Y}" if days["step"][0] > 1 else None
    episode = Episode.model_validate({"from": date.date(), "to": date.date(), "title": title})
    study = settings.study.model_copy(
        update={"episodes": {_NAME: episode}, "by": [], "focus": None}
    )
    settings = settings.model_copy(update={"study": study})
    estimates, accounts = nodes.count_deaths(days, fits, found, warmings, settings)
    checks = nodes.check_curves(
        days, fits, found, warmings, diagnostics, replicates, links, settings
    )
    answers = judge_deaths(estimates, accounts, checks, settings)
    findings = DeathsFindings(
        settings, tables, found, warmings, accounts, replicates, diagnostics, checks, answers, links
    )
    opening = opening_of(findings)
    lines = [
        summary(replace(opening, findings=opening.findings[: len(study.worlds)]), study.title).plain
    ]

    response = nodes.pool_curves(days, fits, study, settings.seed)[WHOLE]
    for world, headline in answers.headlines.items():
        if study.curves or headline.withheld:
            continue
        ratios = _risk_ratios(
            response, fits[fits["group"] == WHOLE], warmings[world], date, settings.seed
        )
        digits = ".3f" if abs(ratios[0] - 1) > 0.005 else ".5f"
        ratio = interval_of(ratios[0], ratios[1:], settings.confidence)
        subject = f"Risk ratio for {cause(findings, world)}, with its lags"
        lines.append(f"{subject}: {bracketed(ratio, partial(number, spec=digits))}.")
    return "\n".join(lines)


def _risk_ratios(
    response: Response, fits: pd.DataFrame, warming: Warming, date: pd.Timestamp, seed: int
) -> Floats:
    """Of that day's deaths, had it and the days before it been in the other world; then draws.

    This needs each lag's own effect, which pooling does not keep. So each place is fitted again,
    and the places' log ratios are averaged by their deaths.
    """
    day, places = np.datetime64(date, "D").astype(int), {s.place: s for s in response.places}
    multipliers, drawn = year_multipliers(response.places, seed), []
    numbers = fits.loc[fits["lacks"] == "", "specification"].unique()
    for index, specification in zip(numbers, response.curves, strict=True):
        total, deaths = np.zeros((1 + len(multipliers), len(warming.sizes))), 0.0
        for each in fits[(fits["specification"] == index) & (fits["lacks"] == "")].itertuples():
            series = places[each.place]
            for row in np.flatnonzero((series.days == day) & (series.deaths > 0)):
                shifts = [0, *warming.shifts[:, series.cases[row]]]
                worlds = (replace(series, temperature=series.temperature + k) for k in shifts)
                here, *there = (lagged_basis(w, specification, each.knots)[row] for w in worlds)
                if np.isfinite(here).all():
                    model, rows = regression(series, specification, each.knots)
                    own = model.coefficients[model.design.columns["temperature"]]
                    own = np.vstack(
                        [own, model.cluster_influences("temperature", series.years[rows])]
                    )
                    total[: len(own)] += series.deaths[row] * own @ (there - here).T
                    deaths += series.deaths[row]
        drawn.append(np.c_[total[0], total[:1].T + total[1:].T @ multipliers] / (deaths or np.nan))
    shares = np.array_split(np.arange(DRAWS), len(drawn))
    by_size = np.hstack([own[:, 1 + draws] for own, draws in zip(drawn, shares, strict=True)])
    logs = np.r_[drawn[0][len(warming.sizes) // 2, 0], (by_size * warming.mixing).sum(axis=0)]
    return np.asarray(np.exp(logs if warming.is_warmer else -logs))


def _date_of(identifier: str, cases: pd.DataFrame, step: int) -> pd.Timestamp:
    """Of the row with this id, or of the day or week that holds this date."""
    dates = cases["date"].dt.normalize()
    named = dates[cases["id"].str.casefold() == identifier.strip().casefold()]
    since = (pd.to_datetime(identifier, format="%Y-%m-%d", errors="coerce") - dates).dt.days
    if (found := pd.concat([named, dates[since.between(0, step - 1)]])).empty:
        raise ButforError(
            f"No row in use is of {shown(identifier)}. Give a date from {dates.min():%Y-%m-%d} to "
            f"{dates.max():%Y-%m-%d}, written like those."
        )
    return found.iloc[0]
