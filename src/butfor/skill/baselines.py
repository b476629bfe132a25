"""The simple rules that a forecast has to beat, and what a report calls them."""

from butfor.report.names import label_of

COMBINED, RULES = "combined", "combined_rules"

# By name, its label and what it knows.
BASELINES = {
    "base_rate": ("Base rate", "how common such events are"),
    "season": ("Season", "the time of year"),
    "climatology": ("Climatology", "the time of year"),
    "trend": ("Season and trend", "the year and the time of year"),
    "location": ("Location", "the place"),
    "local_season": ("Local season", "the time of year at that place"),
    "persistence": ("Persistence", "what has just happened"),
    "fire_history": ("Fire history", "where and when fires have burnt before"),
    RULES: ("Rules together", "the place, the season and recent events"),
}


def model_label(model: str) -> str:
    """Of a forecast, a learner, a rule or an outside forecast."""
    if model in (COMBINED, "forecast"):
        return "The forecast"
    return BASELINES[model][0] if model in BASELINES else label_of(model)


def in_words(baseline: str) -> str:
    """What follows "better than"."""
    if baseline in BASELINES:
        return f"knowing {BASELINES[baseline][1]}"
    return f"the outside forecast {baseline}"
