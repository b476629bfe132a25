"""What the benchmarks of coverage share: a table's headline, refitted on outcomes of known risk."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import RATIO
from butfor.kinds.impacts.headline import over_learners
from butfor.kinds.impacts.nodes import make_folds
from butfor.kinds.impacts.surroundings import build_predictors
from butfor.kinds.impacts.truths import Truths
from butfor.learning.crossfit import cross_fit
from butfor.learning.registry import learner_named
from butfor.schema import parse
from butfor.study.events import DAILY
from butfor.study.observations import observe
from butfor.study.settings import Settings

ROOT = Path(__file__).parents[1]
WORLD = "preindustrial"


def alberta_study(**changes: object) -> dict:
    study = yaml.safe_load((ROOT / "conf/alberta/parameters.yml").read_text())["study"]
    return study | {"worlds": {WORLD: {}}} | changes


def comparison_on(table: pd.DataFrame, study: dict, days: pd.DataFrame | None = None) -> Comparison:
    """The one that a run would make, in each world's main scenario."""
    settings = parse(Settings, {"study": study})
    found = observe(table, settings.study)
    worlds, _ = build_predictors(table, found, {} if days is None else {DAILY: days}, {}, settings)
    return Comparison.of(worlds, make_folds(found, worlds, settings), settings).in_main_scenarios()


def truths_on(comparison: Comparison, events: int | None = None) -> Truths:
    """The simulation's independent truths, scaled to so many events or else to the table's."""
    sample = comparison.sample
    no_learners = pd.DataFrame(columns=list(sample.predictors)).rename_axis("learner")
    windows = [name for name in sample.predictors.observed if name.endswith("(next 3 days)")]
    truths = Truths.of(sample, no_learners, windows)
    flags = np.arange(len(sample.events)) < (events or sample.events.sum())
    return replace(truths, sample=replace(sample, events=flags))


def log_headline(
    comparison: Comparison, outcome: np.ndarray, learners: Sequence[str] = ()
) -> dict[str, float]:
    """log RR with its sampling limits, from these learners, untuned, or from none."""
    sample = comparison.sample
    choices = {
        name: dict.fromkeys(sample.block_names, learner_named(name).default(100))
        for name in learners
    }
    predictions = cross_fit(sample, outcome, choices, seed=0).values() if learners else [None]
    found = over_learners(pd.concat(comparison.targeted(each, outcome) for each in predictions))
    return dict(
        zip(["estimate", "lower", "upper"], np.log(found.loc[0, RATIO].astype(float)), strict=True)
    )


def log_ratio(probabilities: np.ndarray) -> float:
    """Observed over pre-industrial."""
    return float(np.log(probabilities[:, 0].mean() / probabilities[:, 1].mean()))


def resumed(path: Path, tasks: Iterable[tuple[str, int]], run: Callable[..., dict]) -> pd.DataFrame:
    """A record for each truth and number. Those already in the file are not run again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as file:
        file.seek(0)
        records = {(each["truth"], each["number"]): each for each in map(json.loads, file)}
        wanted = list(tasks)
        for truth, number in wanted:
            if (truth, number) not in records:
                records[truth, number] = {"truth": truth, "number": number} | run(truth, number)
                print(json.dumps(records[truth, number]), file=file, flush=True)
    return pd.DataFrame(records[task] for task in wanted)
