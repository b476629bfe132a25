"""What each check measures, and its limits."""

import math
from dataclasses import replace

from butfor.study.checks import Check

_P_VALUE = (0.02, 0.001, ".2g")

CHECKS = {
    "length": Check(
        "Length of the record", 40, 30, ".0f",
        "The shortest record has {} complete years.",
        "So few say little about a rare event or a trend.",
    ),
    "crossings": Check(
        "Years that reach the threshold", 10, 5, ".0f",
        "The threshold is reached in {} years.",
        "That is too seldom to count. Give it as `event.value`, which fits a tail.",
    ),
    "fit": Check(
        "Fit of the distribution", *_P_VALUE,
        "Records drawn from the fit lie as far from it as the real one with p = {}.",
        "Look for a faulty value, or try another distribution.",
    ),
    "break": Check(
        "A break in the series", *_P_VALUE,
        "The test for a step that the warming leaves unexplained has p = {}.",
        "A moved station or a slow natural swing can pass for warming, or hide it. List any known "
        "move under `moves`.",
    ),
    "persistence": Check(
        "Independence of the years", *_P_VALUE,
        "The likeness of neighbouring years has p = {}.",
        "Years that resemble each other hold less evidence, so the intervals are too narrow.",
    ),
    "spread": Check(
        "Steadiness of the spread", 0.05, *_P_VALUE[1:],
        "The change of the spread with the warming, beyond what is assumed, has p = {}.",
        "Rare events then change by another amount than ordinary years.",
    ),
    "failures": Check(
        "Failed draws", 0.1, 0.25, ".1%",
        "Of the draws behind the interval, {} gave no answer.",
        "The interval leaves them out, and they are no random sample.",
    ),
    "coverage": Check(
        "Coverage in simulation", 0.06, 0.15, ".1%",
        "In simulated records, the intervals' coverage falls short of their level by at most {}.",
        "They are too narrow for a record like this one.",
    ),
    "choices": Check(
        "Other reasonable choices", 0.25, 0.5, ".0%",
        "Of the specifications, {} give an interval that excludes this study's estimate.",
        "The answer depends on how the event was defined or fitted.",
    ),
    "reach": Check(
        "Reach beyond the record", 0.6, 3, ".2f",
        "The two climates lie outside the evidence's range of warming by {} times that range.",
        "The trend is carried far past what was observed or modelled.",
    ),
    "agreement": Check(
        "Agreement of observations and models", 2, 3, ".1f",
        "Their changes of intensity differ by {} standard errors.",
        "One of them misses something.",
    ),
}  # fmt: skip
# One place may well differ from its region, and the answer allows for that.
AGREEMENT_WITH_REGION = replace(CHECKS["agreement"], unsupported=math.inf)
