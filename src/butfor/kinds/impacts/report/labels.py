"""What the report calls worlds, assumptions, truths and metrics."""

from butfor.kinds.impacts.estimate import HEADLINE, NO_LEARNER
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.truths import INDEPENDENT_TRUTHS
from butfor.report.names import label_of

HUMIDITY = {
    "vapour": "Water vapour fixed",
    "central": "Humidity halfway",
    "pinned": "Humidity as pinned",
    "relative": "Relative humidity fixed",
}
WARMING = {"low": "Low warming", "central": "Central warming", "high": "High warming"}
FAMILIES = {"learners": "Learners' truths", "independent": "Independent truths"}
# More points than this would hide one another. Summaries always use every replicate.
REPLICATES_DRAWN = 20

SOURCES = {
    "learner": "Learner",
    "candidate": "Tuning candidate",
    "estimator": "Estimator",
    "humidity": "Humidity assumption",
    "warming": "Size of the warming",
    "interactions": "Interactions",
    "sampling": "Sampling error",
}

PAPER_METRICS = ["auc", "brier_skill", "calibration_error", "true_calibration_error"]
METRICS = {
    "auc": "AUC",
    "brier_skill": "Brier skill",
    "brier_score": "Brier score",
    "calibration_error": "Mean calibration error",
    "true_calibration_error": "Calibration error against the truth",
    "weighted_calibration_error": "Weighted calibration error",
}


def model_label(name: str) -> str:
    """For a learner, a simulated truth or the headline."""
    is_plain = name in (HEADLINE, NO_LEARNER, *INDEPENDENT_TRUTHS)
    if name == "yearly_slope":
        return "Slope by year"
    return name.replace("_", " ").capitalize() if is_plain else label_of(name)


def per_row(findings: Findings) -> tuple[float, str]:
    """The factor by which a row's mean is shown, and the unit that it is then in."""
    words = findings.words
    return (1, f"{words.events} per {words.row}") if words.study.outcome else (100, "%")
