"""What learners are called, and the colour that each keeps in every figure."""

import zlib

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
VERMILION, PINK, SKY = "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#1d2329", "#6b7480", "#d9dde2"

LEARNERS = {
    "lightgbm": ("LightGBM", BLUE),
    "xgboost": ("XGBoost", ORANGE),
    "random_forest": ("Random forest", GREEN),
    "logistic": ("Logistic regression", VERMILION),
    "elastic_net": ("Elastic net", PINK),
    "ridge": ("Ridge regression", "#44AA99"),
    "neural_network": ("Neural network", SKY),
}

# From Paul Tol's muted palette, for learners that users bring.
OTHER_COLOURS = ["#332288", "#882255", "#999933", "#661100"]


def label_of(learner: str) -> str:
    return LEARNERS[learner][0] if learner in LEARNERS else learner


def colour_of(learner: str) -> str:
    """It depends on the name alone, so it is the same in every figure, run and report."""
    if learner in LEARNERS:
        return LEARNERS[learner][1]
    return OTHER_COLOURS[zlib.crc32(learner.encode()) % len(OTHER_COLOURS)]
