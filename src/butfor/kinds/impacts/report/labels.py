"""What the report calls worlds, assumptions, truths and metrics."""

from collections import Counter

from butfor.climate.twins import OBSERVED
from butfor.kinds.impacts.estimate import HEADLINE, NO_LEARNER
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.simulation_summary import ALL
from butfor.report.names import label_of
from butfor.report.words import Words

HUMIDITY = {
    "vapour": "Water vapour fixed",
    "central": "Humidity halfway",
    "pinned": "Humidity as pinned",
    "relative": "Relative humidity fixed",
}
WARMING = {"low": "Low warming", "central": "Central warming", "high": "High warming"}
FAMILIES = {"learners": "Learners' truths", "independent": "Independent truths"}

SOURCES = {
    "learner": "Learner",
    "candidate": "Tuning candidate",
    "estimator": "Estimator",
    "humidity": "Humidity assumption",
    "warming": "Size of the warming",
    "interactions": "Interactions",
    "sampling": "Sampling error",
}

METRICS = {
    "auc": "AUC",
    "brier_skill": "Brier skill",
    "brier_score": "Brier score",
    "calibration_error": "Mean calibration error",
    "true_calibration_error": "Calibration error against the truth",
    "weighted_calibration_error": "Weighted calibration error",
}

_OTHERS = {
    HEADLINE: "Headline",
    NO_LEARNER: "No learner",
    ALL: "All",
    "threshold": "Threshold",
    "saturating": "Saturating",
    "interaction": "Interaction",
    "yearly_slope": "Slope by year",
    "surrounding_days": "Surrounding days",
    "cluster_effect": "Cluster effect",
    "block_effect": "Block effect",
}


def model_label(name: str) -> str:
    """For a learner, a simulated truth or the headline."""
    return _OTHERS.get(name) or label_of(name)


def noun(findings: Findings) -> str:
    """What the study counts."""
    return Words(findings.settings.study).events


def per_row(findings: Findings) -> tuple[float, str]:
    """The factor by which a row's mean is shown, and the unit that it is then in."""
    words = Words(findings.settings.study)
    return (1, f"{words.events} per {words.row}") if words.study.outcome else (100, "%")


def world_titles(findings: Findings) -> dict[str, str]:
    """By name, `observed` first. A title that two worlds share gets the name as well."""
    worlds = findings.settings.study.worlds
    titles = {OBSERVED: OBSERVED} | {
        name: " ".join((world.title or name).split()) for name, world in worlds.items()
    }
    uses = Counter(titles.values())
    return {
        name: title if uses[title] == 1 or title == name else f"{title} [{name}]"
        for name, title in titles.items()
    }


def comparisons(findings: Findings, *, flagged: bool = True) -> dict[str, str]:
    """By world, both sides of its ratio, the warmer first.

    The flag keeps a panel or table that is shown on its own from passing for a finding.
    """
    titles, is_warmer = world_titles(findings), findings.worlds.scenarios["is_warmer"]
    sides = {}
    for world in findings.settings.study.worlds:
        pair = (
            f"{titles[world]} vs observed" if is_warmer[world] else f"Observed vs {titles[world]}"
        )
        is_flagged = flagged and findings.answers.headlines[world].withheld
        sides[world] = f"{pair} (unsupported)" if is_flagged else pair
    return sides
