"""The checks behind a verdict. docs/verdict.md says where their limits come from."""

from butfor.study.checks import Check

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
