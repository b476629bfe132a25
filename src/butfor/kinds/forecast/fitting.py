"""The forecast: a pool of the learners, weighed by their hindcasts and fitted up to the cut-off."""

import json
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from butfor.arrays import Flags
from butfor.kinds.forecast.designs import STANDS_FOR
from butfor.kinds.forecast.forecaster import Fit, Forecaster
from butfor.kinds.forecast.holdout import first_and_last_days, resampling_blocks
from butfor.kinds.forecast.outside import as_log_odds, outside_of, spread_of, weighed
from butfor.kinds.forecast.pool import fit_pool, pooled, spell_of
from butfor.kinds.forecast.rows import Rows
from butfor.learning.learner import Hyperparameters
from butfor.learning.parallel import Compute
from butfor.learning.split import Split, grown
from butfor.seeds import seed_for
from butfor.skill.baselines import COMBINED
from butfor.study.forecast import Forecast
from butfor.study.settings import Settings

SIMPLEST = ["ridge", "logistic", "elastic_net"]

Choices = dict[str, Hyperparameters]


def fit_forecasters(
    rows: Rows,
    predictors: pd.DataFrame,
    variables: list[str],
    validation: pd.DataFrame,
    hindcasts: pd.DataFrame,
    settings: Settings,
) -> list[Forecaster]:
    """One for each design."""
    found = []
    for design, cases, x in rows.by_design(predictors):
        chosen = validation[validation["chosen"] & (validation["design"] == design)]
        shapes = chosen.set_index("learner")["hyperparameters"].map(json.loads).to_dict()
        found.append(_forecaster(cases, x, variables, shapes, hindcasts, settings))
    return found


def _forecaster(
    cases: pd.DataFrame,
    x: pd.DataFrame,
    variables: list[str],
    choices: Choices,
    hindcasts: pd.DataFrame,
    settings: Settings,
) -> Forecaster:
    design, events = cases["design"].iloc[0], cases["event"].to_numpy()
    past, is_test = cases[cases.index.isin(hindcasts.index)], cases["role"].eq("test").to_numpy()
    members = hindcasts.loc[past.index, sorted(choices, key=lambda n: [*SIMPLEST, n].index(n))]
    outcomes, is_calibration = past["event"].to_numpy(), past["role"].eq("calibration").to_numpy()
    blocks = resampling_blocks(past)
    pool = fit_pool(logit(members), outcomes, blocks)
    outside = outside_of(cases).filter(settings.study.predictors)
    spreads = {name: spread_of(values[~is_test]) for name, values in outside.items()}
    theirs = pd.DataFrame({name: as_log_odds(outside[name], spreads[name]) for name in spreads})
    own = pd.DataFrame({COMBINED: logit(pooled(pool, logit(members)))}, past.index)

    def fit(rows: Flags, learners: Any, doing: str) -> Fit:
        split = Split(x, events, rows, np.zeros_like(rows), cases.get("size"))
        models = Compute.of(settings).map(
            _fit, (split, choices, settings.seed), list(learners), label=f"{doing} ({design})"
        )
        return Fit(encoder=split.encoder, models=models)

    model = Forecaster(
        design=design,
        study=settings.study.with_only(variables).model_dump(mode="json"),
        forecast=_settled(cases, settings).model_dump(mode="json"),
        learner=COMBINED,
        hyperparameters={name: grown(each, events[~is_test]) for name, each in choices.items()},
        final=fit(~is_test, choices, "Fitting"),
        training_rate=float(events[~is_test].mean()),
        calibration_scores=np.empty(0),
        calibration_events=outcomes[is_calibration],
        refit=(refit := fit(np.ones_like(is_test), pool["weights"], "Refitting")),
        refit_rate=float(events.mean()),
        test_events=events[is_test],
        pool=pool,
        blend=weighed(own.join(theirs)[[*spreads, COMBINED]], past) if spreads else None,
        spreads=spreads,
        # A built table is balanced year by year, and recent fires are among its predictors.
        follows=not settings.forecast.fires,
        test_days=first_and_last_days(cases[is_test])[1],
    )
    scores, new = model.combined(members, outside.loc[past.index]), x[is_test].join(outside)
    return replace(
        model,
        calibration_scores=scores[is_calibration],
        test_scores=model.scores(model.final, new),
        refit_scores=model.scores(refit, new),
        spell=spell_of(outcomes, scores, blocks) if settings.forecast.is_daily else 1.0,
    )


def _settled(cases: pd.DataFrame, settings: Settings) -> Forecast:
    """The options of one design, with those that the study left to the rows."""
    options, is_test = settings.forecast.given(settings.study), cases["role"] == "test"
    training, fires = cases[~is_test], options.fires
    rate = options.population_rate or training["event"].sum() / training[STANDS_FOR].sum()
    settled: dict[str, Any] = {
        "stated_cutoff": options.stated_cutoff or date(cases["year"][is_test].min(), 1, 1),
        "lead": [int(cases["lead"].iloc[0])] if options.lead else [],
        "cost_ratio": options.cost_ratio or float(f"{1 / rate - 1:.2g}"),
        "baselines": {n: each for n, each in options.baselines.items() if n in outside_of(cases)},
    }
    if fires:
        settled["fires"] = fires.model_copy(update={"designs": [cases["design"].iloc[0]]})
        settled["population_rate"] = float(rate)
        if options.cost_ratio in (None, 1):  # from even odds in the balanced table
            settled["cost_ratio"] = float(1 / rate - 1)
    return options.model_copy(update=settled)


def _fit(shared: tuple[Split, Choices, int], learner: str) -> Any:
    split, choices, seed = shared
    return next(split.fits(learner, [choices[learner]], seed_for(seed, learner))).fitted
