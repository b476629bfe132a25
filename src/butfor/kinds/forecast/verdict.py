"""Whether the test years bear a forecast out. docs/reference/checks.md lists the checks."""

import pandas as pd
from scipy.stats import gamma

from butfor.answers.table import Answer
from butfor.kinds.forecast.designs import STANDS_FOR
from butfor.kinds.forecast.forecaster import Scale
from butfor.kinds.forecast.holdout import resampling_blocks
from butfor.kinds.forecast.pool import spell_of
from butfor.skill.report import skill_check
from butfor.study.checks import Check, Ruling, assess

# A verdict must not soften with the study's `confidence`.
_TAIL = 0.025

CHECKS = {
    "events": Check(
        title="Test rows of the rarer outcome",
        caution=30,
        unsupported=10,
        number=",.0f",
        finding="The test years hold {} of the rarer outcome.",
        consequence="That is too few to show how the forecast does.",
    ),
    "calibration": Check(
        title="Events against those expected",
        caution=1.1,
        unsupported=1.5,
        number=".2f",
        finding="Beyond chance, the two differ by a factor of {}.",
        consequence="Do not take its outputs as the chances of an event.",
    ),
    "log_loss": Check(
        title="Log loss saved on the best baseline",
        caution=0,
        unsupported=-0.05,
        number=".1%",
        finding="The forecast saves {} of the best baseline's log loss.",
        consequence="The baseline's probabilities are the better ones.",
    ),
}


def checks_of(
    gain: Answer, test: pd.DataFrame, scores: pd.Series, expected: float, saved: float, scale: Scale
) -> pd.DataFrame:
    """From the test rows and their scores, the events `expected`, and the log loss `saved`."""
    observed, rows, spell = int(test["event"].sum()), len(test), 1.0
    if "size" in test:  # the days of a daily table are events in spells
        spell = spell_of(test["event"].to_numpy(), scores.to_numpy(), resampling_blocks(test))
    counts = [(observed, expected), (rows - observed, rows - expected)]
    factors = [miscalibration(seen / spell, foreseen / spell) for seen, foreseen in counts]
    measures = {
        "events": min(observed, rows - observed),
        "calibration": max(factors) if scale == "as recorded" else factors[0],
        "log_loss": saved,
    }
    rulings = [skill_check(gain, "AUC gained", if_unsure="caution"), _scale(scale)]
    found = assess(measures, CHECKS, rulings)
    told = f"The forecast expects {expected:,.0f} events where {observed:,} occur. "
    found.loc[found["check"] == "calibration", "reason"] = told + found["reason"]
    return found


def expected_events(cases: pd.DataFrame, scores: pd.Series, scale: Scale) -> float:
    """The sum of the chances; or in a sample, the events over the factor that their odds lack.

    That factor is Mantel and Haenszel's: the events' sum of 1 - p over the non-events' sum of p.
    A table that is balanced year by year hides a busy year, so the latter counts by its density.
    """
    if scale != "population":
        return float(scores.sum())
    calm, events = cases[~cases["event"]], cases["event"][scores.index]
    weight = calm[STANDS_FOR].groupby(calm["role"] == "test").mean()
    factor = (1 - scores[events]).sum() / (scores[~events].sum() * weight[True] / weight[False])
    return float(events.sum() / factor)


def miscalibration(observed: float, expected: float) -> float:
    """The factor from `expected` to the exact 95% Poisson interval of the count; 1 inside it."""
    least, most = gamma.ppf(_TAIL, observed) if observed else 0, gamma.isf(_TAIL, observed + 1)
    return float(max(least / expected, expected / most, 1))


def _scale(scale: Scale) -> Ruling:
    about = ("scale", "Scale of the outputs", scale, "caution if over-sampled")
    if scale == "over-sampled":
        return Ruling(*about, "caution", "Events are over-sampled, so scores overstate every risk.")
    return Ruling(*about, "supported", "The outputs are probabilities.")
