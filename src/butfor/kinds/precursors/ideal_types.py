"""Ideal types: the predictor values to which a forest gives the largest gain (section 7)."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.kinds.precursors.crossover import Crossover
from butfor.kinds.precursors.design import REAL
from butfor.kinds.precursors.forest import Forest
from butfor.kinds.precursors.gains import gain_forest
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.learning.parallel import Compute
from butfor.seeds import seed_for


@dataclass(frozen=True)
class IdealTypes:
    differences: Annotated[pd.DataFrame, "predictor lowest highest real faux gap eligible selected"]
    """The paper's Table 2 with the spread over seeds, each predictor's `gap`, and if `selected`."""
    solutions: Annotated[pd.DataFrame, "condition seed predictor value gain"]
    """By condition, seed and predictor: the fittest `value`, and that individual's `gain`."""

    @property
    def selected(self) -> list[str]:
        return list(self.differences.loc[self.differences["selected"], "predictor"])


def find_ideal_types(panel: Panel, crossover: Crossover, settings: HeatwaveSettings) -> IdealTypes:
    study = settings.study
    eligible = _eligible(panel, crossover, settings)
    tasks = list(product([REAL, study.design.contrast], range(settings.seeds)))
    done = Compute.of(settings).map(_solve, (crossover, settings), tasks, label="Ideal types")
    solutions = pd.concat(done.values(), ignore_index=True)
    table = differences(solutions, crossover.predictors, faux=study.design.contrast)
    ranked = table.loc[eligible, "gap"].sort_values(ascending=False, kind="stable").index
    chosen = ranked[: study.select] if isinstance(study.select, int) else study.named
    table = table.assign(eligible=table.index.isin(eligible), selected=table.index.isin(chosen))
    return IdealTypes(table.reset_index(), solutions)


def evolve(forest: Forest, *, population: int, generations: int, seed: int) -> Floats:
    """The fittest individual, within the range that the forest saw of each predictor."""
    low, high = np.nanmin(forest.x, axis=0), np.nanmax(forest.x, axis=0)

    class Gain(Problem):  # type: ignore[misc]
        def _evaluate(self, genes: Floats, out: dict[str, Any]) -> None:
            out["F"] = -forest.predict(low + genes * (high - low))

    algorithm = GA(population, eliminate_duplicates=False)
    best = minimize(Gain(n_var=len(low), xl=0, xu=1), algorithm, ("n_gen", generations), seed=seed)
    values: Floats = low + best.opt[0].X * (high - low)
    return values


def differences(solutions: pd.DataFrame, observed: pd.DataFrame, *, faux: str) -> pd.DataFrame:
    """gap = (|real - faux| - standard deviation of that difference over seeds) / observed range.

    A predictor that the forests ignore drifts at random, so its spread cancels its difference.
    """
    values = solutions.pivot(index="predictor", columns=["condition", "seed"], values="value")
    values = values.reindex(pd.Index(observed.columns, name="predictor"))
    compared = observed.loc[[REAL, faux]]
    change = values[REAL] - values[faux]
    spread = change.std(axis=1) if change.shape[1] > 1 else 0
    table = pd.DataFrame({"lowest": compared.min(), "highest": compared.max()}, index=values.index)
    for side, condition in [("real", REAL), ("faux", faux)]:
        table[side] = values[condition].mean(axis=1)
        table[f"{side}_spread"] = values[condition].std(axis=1)
    width = table["highest"] - table["lowest"]
    return table.assign(gap=(change.mean(axis=1).abs() - spread) / width.where(width > 0))


def _solve(shared: tuple[Crossover, HeatwaveSettings], task: tuple[str, int]) -> pd.DataFrame:
    (crossover, settings), (condition, seed) = shared, task
    forest, names = gain_forest(crossover, settings, condition=condition, seed=seed)
    values = evolve(
        forest,
        population=settings.population,
        generations=settings.generations,
        seed=seed_for(settings.seed, "evolve", *task),
    )
    found = {"predictor": names, "value": values, "gain": forest.predict(values[None])[0]}
    return pd.DataFrame({"condition": condition, "seed": seed} | found)


def _eligible(panel: Panel, crossover: Crossover, settings: HeatwaveSettings) -> list[str]:
    """A static predictor cannot announce anything, and a patchy one would cost most rows."""
    study, changing = settings.study, panel.having("predictor")
    present = crossover.predictors.loc[study.design.stacked, changing].notna()
    is_common = present.groupby("condition").mean().min() >= 0.5
    if not (eligible := [name for name in changing if is_common[name] or name in study.named]):
        raise ButforError(
            "No predictor both changes over time and has values at half the places on every "
            "predictors' day."
        )
    return eligible
