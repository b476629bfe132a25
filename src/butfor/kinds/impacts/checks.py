"""The checks behind a verdict. docs/explanation/verdict.md says where their limits come from."""

from dataclasses import replace
from math import inf

import numpy as np
import pandas as pd

from butfor.learning.blocks import names_clusters, periods_of
from butfor.response.clusters import kish
from butfor.study.checks import Check

TOLERANCE = 0.05  # of log RR: a `supported` ratio is not off by more than about 5%

CHECKS = {
    "events": Check(
        "Enough events",
        caution=50,
        unsupported=20,
        number=",.0f",
        finding="Allowing for clusters, the table holds the equivalent of {} independent events.",
        consequence="That is few from which to learn how risk depends on the weather.",
    ),
    "skill": Check(
        "Skill over the base rate",
        caution=0.02,
        unsupported=0,
        number=".1%",
        finding="On unseen years, the median learner's log-loss skill is at least {}.",
        consequence="Models that barely predict the event cannot say what changes its risk.",
    ),
    "calibration": Check(
        "Mean calibration",
        caution=0.10,
        unsupported=0.25,
        number=".1%",
        finding="The median learner's mean probability is {} off the observed event rate.",
        consequence="The models misjudge even the world that they were trained on.",
    ),
    "left_out": Check(
        "Rows left out",
        caution=0.20,
        unsupported=0.50,
        number=".0%",
        finding="Gaps cost {} of the rows or of the events, whichever lost more.",
        consequence="The rest may not stand for the whole table.",
    ),
    "years_left_out": Check(
        "Years left out",
        caution=0.05,
        unsupported=0.50,
        number=".0%",
        finding="{} of the rows lie in years that lost most of theirs to gaps.",
        consequence="The answer is not one about the years that the table seems to cover.",
    ),
    "confounding": Check(
        "Omitted causes",
        caution=1,
        unsupported=inf,
        number=".0%",
        finding="An omitted cause as strong as the strongest predictor held fixed could move "
        "log RR by {} of its sampling interval's width.",
        consequence="So the truth may lie well outside the interval.",
    ),
    "surrounding_days": Check(
        "Rain on the surrounding days",
        caution=TOLERANCE,
        unsupported=inf,
        number=".3f",
        finding="With no daily rain, log RR with the surrounding days and without them differs "
        "by {}.",
        consequence="Either may be right. Name the daily rain as `fire_weather.rain` to settle it.",
    ),
    "shift": Check(
        "Distribution shift",
        caution=0.5,
        unsupported=1.2,
        number=".2f",
        finding="The proxy-A distance from the observed world is {}, on a scale from 0 to 2.",
        consequence="The models are asked about weather unlike the weather they learnt from.",
    ),
    "range": Check(
        "Rows outside the usual range",
        caution=0.02,
        unsupported=0.10,
        number=".1%",
        finding="This world moves {} of the rows out of the central 99.8% of a predictor.",
        consequence="Their risks are extrapolated, and no observation can test them.",
    ),
    "temperature_calibration": Check(
        "Calibration where the world moves",
        caution=0.10,
        unsupported=0.25,
        number=".1%",
        finding="In the temperature bins that this world moves into, the median learner is {} off "
        "the event rate, beyond what chance explains.",
        consequence="The models misjudge the temperatures that matter here.",
    ),
    "simulated_error": Check(
        "Simulated error",
        caution=TOLERANCE,
        unsupported=3 * TOLERANCE,
        number=".2g",
        finding="In simulation, the headline's median error of log RR reaches {}.",
        consequence="The method misses known answers on this very table.",
    ),
    "simulated_coverage": Check(
        "Simulated coverage",
        caution=0.05,
        unsupported=0.15,
        number=".1%",
        finding="In simulation, the interval's coverage falls {} short of its level.",
        consequence="The interval is too narrow to be taken at its word.",
    ),
}


def checks_for(headline: pd.Series) -> dict[str, Check]:
    """An error must also be small beside the effect, or beside its margin if that is larger."""
    effect = abs(np.log(headline["risk_ratio"]))
    margin = np.log(headline["sampling_risk_ratio_upper"] / headline["risk_ratio"])
    limit = min(TOLERANCE, max(effect, margin) / 2)
    scaled = replace(CHECKS["simulated_error"], caution=limit, unsupported=3 * limit)
    return CHECKS | {"simulated_error": scaled}


def effective_events(cases: pd.DataFrame) -> float:
    """Kish's effective number, by cluster or by day, whichever is less.

    Without clusters, nothing says that the events of one week are separate ones.
    """
    periods = periods_of(cases)
    own = cases["cluster"].to_numpy() if names_clusters(cases) else periods["week"]
    return min(kish(np.bincount(groups, cases["event"])) for groups in (own, periods["day"]))
