"""The checks behind a verdict. docs/verdict.md says where their limits come from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Status = Literal["supported", "caution", "unsupported", "not assessed"]


@dataclass(frozen=True)
class Check:
    title: str
    caution: float
    unsupported: float
    """Beyond `caution`: below it where more is better, above it where less is."""
    number: str
    """How to write the value and the limits."""
    finding: str
    """A sentence about the value."""
    consequence: str
    """A sentence on why a value past a limit matters."""

    @property
    def more_is_better(self) -> bool:
        return self.unsupported < self.caution

    def status(self, value: float) -> Status:
        if np.isnan(value):
            return "not assessed"
        sign = -1 if self.more_is_better else 1
        if sign * value > sign * self.unsupported:
            return "unsupported"
        return "caution" if sign * value > sign * self.caution else "supported"

    def limits(self) -> str:
        side = "below" if self.more_is_better else "above"
        caution, unsupported = (
            format(limit, self.number) for limit in (self.caution, self.unsupported)
        )
        return f"caution {side} {caution}, unsupported {side} {unsupported}"

    def reason(self, value: float) -> str:
        finding = self.finding.format(format(value, self.number))
        return finding if self.status(value) == "supported" else f"{finding} {self.consequence}"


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
        finding="On unseen years, the lower limit of the median learner's skill is {}.",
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
    "agreement": Check(
        "Agreement of learners",
        caution=1.05,
        unsupported=1.20,
        number=".2f",
        finding="The largest of the learners' ratios is {} times the smallest.",
        consequence="The answer depends on the choice of model.",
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
        "Rows outside the observed range",
        caution=0.02,
        unsupported=0.10,
        number=".1%",
        finding="{} of this world's rows lie outside the central 99.8% of an observed predictor.",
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
        caution=0.05,
        unsupported=0.15,
        number=".3f",
        finding="Under the hardest simulated truth, the headline's median error of log RR is {}.",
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
