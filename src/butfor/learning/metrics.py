"""How well probabilities predict."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from butfor.arrays import Flags, Floats, Integers, Outcomes
from butfor.learning.families import EVENTS
from butfor.learning.sample import Sample
from butfor.ranking import Ranking, auc, average_precision


def log_losses(events: Flags, probabilities: Floats) -> Floats:
    """Each row's -log of the probability given to what happened."""
    return EVENTS.losses(events, probabilities)


def brier_score(events: Outcomes, probabilities: Floats) -> float:
    """mean((p - y)^2)."""
    return float(np.mean((probabilities - events) ** 2))


def brier_skill(events: Outcomes, probabilities: Floats) -> float:
    """1 - Brier score / Brier score of always predicting the event rate."""
    reference = float(events.var())
    return 1 - brier_score(events, probabilities) / reference if reference else np.nan


def calibration_error(
    outcomes: Flags | Floats, probabilities: Floats, *, weights: Floats | None = None
) -> float:
    """|mean(p) - mean(y)|, the mean calibration error of Chou et al. (2025, section 4.2.4)."""
    return float(abs(np.average(probabilities - outcomes, weights=weights)))


def clustered_standard_error(influence: Floats, clusters: Integers) -> float:
    """sqrt(sum of squared cluster sums) / n, for a mean whose rows have this influence."""
    return float(np.linalg.norm(np.bincount(clusters, influence)) / len(influence))


def skill_over_base_rate(sample: Sample, probabilities: Floats) -> tuple[float, float]:
    """The share of the base rate's log loss that is saved, and its one-sided 97.5% lower bound.

    The base rate is held out as the learners are: a block gets the event rate of the others.
    """
    family = sample.family
    rows = pd.DataFrame({"events": sample.events * 1.0, "baseline": family.baseline})
    elsewhere = rows.sum() - rows.groupby(sample.blocks).transform("sum")
    base_rate = family.baseline * elsewhere["events"] / elsewhere["baseline"]
    reference = family.losses(sample.events, base_rate.to_numpy())
    saved = (reference - family.losses(sample.events, probabilities)) / reference.mean()
    error = max(clustered_standard_error(saved - saved.mean(), each) for each in sample.groupings)
    return float(saved.mean()), float(saved.mean() - ndtri(0.975) * error)


def held_out_metrics(sample: Sample, probabilities: Floats) -> dict[str, float]:
    """For a count or an amount, the two areas rank the rows whose rate is above the average."""
    events, ranked = sample.events, sample.family.ranked(sample.events, probabilities)
    skill, skill_lower = skill_over_base_rate(sample, probabilities)
    return {
        "auc": auc(*ranked, sample.blocks),
        "auc_pr": average_precision(Ranking(*ranked).counts()),
        "log_loss": float(sample.family.losses(events, probabilities).mean()),
        "brier_score": brier_score(events, probabilities),
        "brier_skill": brier_skill(events, probabilities),
        "calibration_error": calibration_error(events, probabilities),
        "log_loss_skill": skill,
        "log_loss_skill_lower": skill_lower,
    }


def calibration_by(groups: pd.Series, events: Outcomes, probabilities: Floats) -> pd.DataFrame:
    """Rows, events, the event rate and the mean probability within each group."""
    rows = pd.DataFrame({"event": events, "probability": probabilities}, index=groups.index)
    table = rows.groupby(groups).agg(
        rows=("event", "size"),
        events=("event", "sum"),
        event_rate=("event", "mean"),
        mean_probability=("probability", "mean"),
    )
    table["calibration_error"] = (table["mean_probability"] - table["event_rate"]).abs()
    return table.reset_index()
