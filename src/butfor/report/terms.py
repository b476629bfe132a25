"""Plain definitions. A page shows each one where it first uses the term."""

import re
from collections.abc import Container

# An abbreviation in brackets counts as a use of its term.
TERMS = {
    "AUC": "How often a model gives the higher risk to an event, when shown one event and one "
    "non-event. Guessing scores 0.5, and a perfect model 1.",
    "AUC-PR": "The share of a model's alarms that are right, averaged over alarm levels. Guessing "
    "scores the share of rows that are events.",
    "attributable": "What the warmer world has in excess of the cooler one, summed over the table.",
    "base rate": "The share of all rows that are events: the risk that one would give knowing "
    "nothing about a row.",
    "baseline": "A simple forecast that a useful model has to beat.",
    "block": "A run of years that is set aside together, to test models fitted on the other years.",
    "Brier score": "The mean squared gap between a predicted risk and what happened. Lower is "
    "better.",
    "Brier skill": "The share of a simple forecast's squared error that a model saves: 0 is no "
    "better, and 1 is perfect.",
    "calibration": "Whether predicted risks come true as often as they say: of rows given 10%, "
    "one in ten should be an event.",
    "candidate": "One choice of a model's technical settings (its hyperparameters), among the "
    "several that were tried.",
    "climatology": "A forecast that knows only how common heat waves are at that time of year.",
    "cluster": "Rows that share their circumstances, such as fires that start on one day, and so "
    "count for less than as many separate ones.",
    "conformal set": "The outcomes that a model does not rule out for a row, chosen to hold the "
    "true one at a stated rate.",
    "cost ratio": "How much worse one kind of mistake is taken to be than the other.",
    "counterfactual": "Of a world that differs from the observed one in its warming alone.",
    "covariate": "A yearly quantity, such as global warming, that the weather is taken to follow.",
    "coverage": "How often a stated range holds the true value, in tests where that is known.",
    "estimator": "A recipe that turns a model's predictions into one answer.",
    "false discovery": "A place that seems to have changed, but only by chance.",
    "faux heat wave": "Ordinary dates that are treated as if they were a heat wave, to compare.",
    "fraction of attributable risk (FAR)": "The share of the warmer world's risk that the cooler "
    "world lacks. It is not the chance that warming caused any one event.",
    "gain score": "A place's mean temperature in a heat wave (the post-test), less that in the "
    "days just before (the pre-test).",
    "generalised extreme value distribution (GEV)": "The standard curve for how often a year's "
    "highest or lowest value reaches each level.",
    "generalised Pareto distribution (GPD)": "The standard curve for how far values go beyond a "
    "high threshold.",
    "geometric mean": "The average that suits ratios: that of a doubling and a halving is no "
    "change.",
    "headline": "The report's own answer for a world, as opposed to the variations tried on it.",
    "held-out": "Set aside while a model was fitted, so that it tests the model fairly.",
    "ideal type": "The conditions under which a model expects the largest rise in temperature.",
    "intensity": "How extreme the weather is at a given rarity, in the weather's own units.",
    "interval": "The range of answers that the evidence does not rule out. A 95% interval is made "
    "by a method meant to hold the true answer 95 times in 100.",
    "learner": "A method that learns from the table how the outcome depends on the conditions. "
    "Several are used, so that the answer does not hang on one.",
    "ledger": "The workspace's running record of every analysis that was started in it.",
    "log loss": "A score of predicted risks that punishes confident mistakes. Lower is better.",
    "log RR": "The risk ratio on a scale where a doubling and a halving are equally far from no "
    "change. A step of 0.01 is about 1% of the ratio.",
    "median": "The middle value: half of the others lie above it, and half below.",
    "Monte Carlo error": "How far a simulated figure is likely to be off because the simulation "
    "was repeated only so many times.",
    "omitted cause": "Something that the table does not record, that affects the outcome, and that "
    "goes with the weather. Its effect can be mistaken for the weather's.",
    "out-of-bag": "Measured on the rows that each of a forest's trees did not learn from.",
    "p-value": "How often chance alone would give a result at least this striking. A small one, "
    "such as 0.01, speaks against chance.",
    "partial dependence": "How a model's prediction changes as one condition varies alone.",
    "permutation importance": "How much worse a model does when one condition is shuffled among "
    "the rows. It shows what the model relies on, not what causes what.",
    "placebo": "The same test, made where there should be nothing to find.",
    "predictor": "A recorded condition, such as temperature or wind, that the models learn from.",
    "principal component": "A blend of the conditions along which the rows differ most.",
    "probability ratio": "How many times as likely the event is in the warmer world as in the "
    "cooler one. 1 is no change, and 2 a doubling.",
    "propensity": "How confidently a model can tell from a row's conditions which world it is of.",
    "proxy-A distance": "How easily another world's rows can be told from the observed ones, from "
    "0 (alike) to 2 (wholly apart).",
    "random forest": "A model that averages many decision trees, each grown on part of the rows.",
    "recall": "The share of events for which an alarm was raised. Precision is the share of alarms "
    "that were right.",
    "regret": "The error that comes of choosing a model by a given score.",
    "replicate": "One repeat of the whole analysis on simulated outcomes.",
    "resample": "A table drawn at random from the real one, to see how much an answer varies.",
    "return level": "How extreme a year must be to be as rare as a given number of years.",
    "return period": "An event's rarity: 1 in 100 years means a chance of 1% in each year.",
    "risk difference (ATE)": "The risk in the warmer world, less that in the cooler one.",
    "risk ratio (RR)": "The risk in the warmer world divided by that in the cooler one. 1 is no "
    "change, and 2 a doubling.",
    "ROC": "The share of events caught against the share of false alarms, at every alarm level.",
    "sampling": "The luck of which cases happen to be on record. It leaves any answer uncertain.",
    "seed": "The number that fixes every random draw, so that a run can be repeated exactly.",
    "SHA-256": "A fingerprint of a file. Any change to the file gives another one.",
    "specification": "One complete set of the choices that an analyst could reasonably make.",
    "spline": "A smooth curve whose form is taken from the data.",
    "standard deviation (SD)": "How far values typically lie from their average.",
    "standard error": "How far an estimate typically lies from the truth by chance alone.",
    "synthesis": "One answer that combines those of observations and of climate models.",
    "targeted": "Corrected by a last, simple fit that undoes a flexible model's habit of "
    "understating an effect.",
    "truth": "In a simulation, a made-up rule for the outcomes, whose right answer is known.",
    "vapour-pressure deficit (vpd)": "How dry the air is: how much more water it could hold.",
    "variance": "A measure of uncertainty that can be split into shares, one for each source.",
    "variant": "One distinct combination of data, study, settings and code that was analysed.",
}


def _pattern(term: str) -> re.Pattern[str]:
    names = (re.escape(name).replace(r"\ ", "[ -]") for name in term.rstrip(")").split(" ("))
    forms = "|".join(name if name.isupper() else f"(?i:{name})" for name in names)
    return re.compile(rf"\b(?:{forms})s?\b")


_PATTERNS = {term: _pattern(term) for term in TERMS}


def terms_in(text: str, known: Container[str] = ()) -> list[str]:
    """Those that the text uses and that are not `known`, in the order of their first use."""
    found = {term: form.search(text) for term, form in _PATTERNS.items() if term not in known}
    starts = {term: match.start() for term, match in found.items() if match}
    return sorted(starts, key=starts.__getitem__)
