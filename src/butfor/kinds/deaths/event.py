"""`butfor event` for a date: that day as an episode of its own, from the stored curves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.deaths import nodes
from butfor.kinds.deaths.burden import burden, interval_of, ratio_of
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.kinds.deaths.parts import Part, Parts
from butfor.kinds.deaths.report.opening import cause, opening_of
from butfor.kinds.deaths.series import WHOLE
from butfor.kinds.deaths.settings import DeathsSettings, Episode
from butfor.messages import shown
from butfor.report.console import summary
from butfor.report.numbers import number, span

NEEDED = [
    f"deaths_{name}"
    for name in ("observations", "days", "warmings", "fits", "replicates", "diagnostics")
]
_NAME = "day"


def describe_day(identifier: str, settings: DeathsSettings, load: Callable[[str], Any]) -> str:
    found, days, warmings, fits, replicates, diagnostics = map(load, NEEDED)
    days, date = days[days["group"] == WHOLE], _date_of(identifier, found.cases, days["step"][0])
    title = f"the week of {date.day} {date:%B %Y}" if days["step"][0] > 1 else None
    episode = Episode.model_validate({"from": date.date(), "to": date.date(), "title": title})
    study = settings.study.model_copy(
        update={"episodes": {_NAME: episode}, "by": [], "focus": None}
    )
    settings = settings.model_copy(update={"study": study})
    estimates, accounts = nodes.count_deaths(days, fits, found, warmings, settings)
    checks = nodes.check_curves(days, fits, found, warmings, diagnostics, replicates, settings)
    answers = nodes.judge_deaths(estimates, accounts, checks, settings)
    findings = DeathsFindings(
        settings, found, warmings, accounts, replicates, diagnostics, checks, answers
    )
    opening = opening_of(findings)
    lines = [
        summary(replace(opening, findings=opening.findings[: len(study.worlds)]), study.title).plain
    ]

    # A ratio of risks needs no convention about whose deaths are counted.
    response = nodes.pool_curves(days, fits, study, settings.seed)[WHOLE]
    exact = replace(
        response, curves={replace(s, deaths="but for"): c for s, c in response.curves.items()}
    )
    weights = partial(Parts(found, study, [WHOLE]).weights, [Part(_NAME)], None)
    deaths = accounts.parts["events"][Part(_NAME).name()]
    for world, headline in answers.headlines.items():
        if deaths and not headline.withheld:
            due = burden(exact, weights, warming := warmings[world])[0, -1]
            extra = interval_of(due.estimate, due.draws, settings.confidence)
            ratios = ratio_of(np.array(extra), deaths, is_warmer=warming.is_warmer)
            ratio, *limits = (
                number(r, ".3f" if abs(ratios[0] - 1) > 0.005 else ".6f") for r in ratios
            )
            subject = f"Risk ratio for {cause(findings, world)}, with its lags"
            lines.append(f"{subject}: {ratio} ({span(*limits)}).")
    return "\n".join(lines)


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
