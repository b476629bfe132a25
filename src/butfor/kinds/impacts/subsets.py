"""The headline within each set of rows, from the predictions that the whole table gave.

The response model is refitted for each `by` column, with an intercept and slopes for each level.
Without them, every level would inherit the slope of the whole. Sets that the weather defines need
none: its splines already let the effect vary with the weather.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.arrays import Outcomes
from butfor.kinds.impacts import shift
from butfor.kinds.impacts.columns import LEVELS
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import RATIO, with_excess
from butfor.kinds.impacts.estimator import Contrast, robust_errors
from butfor.kinds.impacts.headline import headline
from butfor.kinds.impacts.partitions import Partition

KEYS = ["question", "name", "world"]


@dataclass(frozen=True)
class Subsets:
    levels: Annotated[pd.DataFrame, LEVELS]
    """By partition, world and level, the headline. A level with too few events has none."""
    differences: Annotated[pd.DataFrame, "question name world p_value"]
    """By `by` column and world, the `p_value` of all levels having one ratio."""


def answer_subsets(
    comparison: Comparison,
    scenarios: pd.DataFrame,
    partitions: Sequence[Partition],
    spanned: Sequence[Sequence[pd.DataFrame]],
) -> Subsets:
    """`spanned` has, for each specification, each partition's `targeted_levels`."""
    levels, differences = [], []
    for partition, *estimates in zip(partitions, *spanned, strict=True):
        named = {"question": partition.question, "name": partition.name}
        table = pd.DataFrame({"world": list(comparison.worlds)}).merge(
            partition.levels, how="cross"
        )
        if partition.answered:
            table = table.merge(_totals(comparison, partition, estimates, scenarios), how="left")
            if partition.question == "by" and len(partition.answered) > 1:
                # The learners share their data, so a difference counts only if all of them see it.
                largest = pd.concat(estimates).groupby("scenario")["p_value"].max()
                differences += [
                    named | {"world": w, "p_value": largest[w]} for w in comparison.worlds
                ]
        levels.append(table.assign(**named))
    table = pd.concat(levels or [pd.DataFrame()], ignore_index=True)
    always = [*KEYS, *table, "level", "events", *RATIO, "outside_bulk"]
    table = table.reindex(columns=list(dict.fromkeys(always)))
    return Subsets(
        with_excess(table, "attributable", table["events"], table["world"].map(comparison.worlds)),
        pd.DataFrame(differences, columns=[*KEYS, "p_value"]),
    )


def targeted_levels(
    comparison: Comparison,
    partition: Partition,
    predictions: Iterable[pd.DataFrame],
    outcome: Outcomes | None = None,
) -> pd.DataFrame:
    """Estimates by scenario, learner and level, with sampling limits that hold jointly."""
    if not partition.answered:
        return pd.DataFrame()
    model, rows = comparison.model, []
    if partition.question == "by":
        model = model.with_levels(partition.members)
    fits = [comparison.recalibrate(own, outcome, model) for own in predictions]
    joint = partition.joint(comparison.confidence)
    comparison = replace(_given_their_years(comparison, partition), confidence=joint)
    for scenario in comparison.sample.predictors.changes:
        change = model.changes[scenario]
        for found in (list(each.contrasts(change, partition.members)) for each in fits):
            is_tested = scenario in comparison.worlds and len(found) > 1
            p_value = p_value_of_differences(found, comparison) if is_tested else np.nan
            rows += [
                {"level": level, "p_value": p_value} | comparison.estimate(each, scenario)
                for level, each in zip(partition.answered, found, strict=True)
            ]
    return pd.DataFrame(rows)


def _given_their_years(comparison: Comparison, partition: Partition) -> Comparison:
    """A level that is one year asks for that year's ratio, so how years differ is no error."""
    periods = dict(comparison.sample.periods)
    years = periods.pop("year", None)
    if (
        partition.question != "by"
        or years is None
        or any(np.ptp(years[rows]) for rows in partition.members)
    ):
        return comparison
    return replace(comparison, sample=replace(comparison.sample, periods=periods))


def p_value_of_differences(levels: Sequence[Contrast], comparison: Comparison) -> float:
    """Each level's log RR against the precision-weighted mean of the others', after Bonferroni.

    Levels share days and years, and the influence of a difference allows for that.
    """
    effects = np.log([each.counterfactual / each.observed for each in levels])
    influences = np.array([each.influence for each in levels])
    weights = np.array([each.weights for each in levels])
    variances = weights**2 @ levels[0].variances
    if not variances.all():
        return 1.0  # the world changes nothing
    others = (1 - np.eye(len(levels))) / variances
    differences = np.eye(len(levels)) - others / others.sum(axis=1, keepdims=True)
    groupings, p_values = comparison.sample.groupings, []
    for signs, level in zip(differences, levels, strict=True):
        expected = (signs @ weights) ** 2 * level.variances
        errors = robust_errors(expected, groupings, level.outcome, comparison.confidence)
        p_values.append(max(each.p_value(signs @ effects, signs @ influences) for each in errors))
    # With two levels, both contrasts are the same one.
    return min(1.0, max(p_values) if len(levels) == 2 else len(levels) * min(p_values))


def _totals(
    comparison: Comparison,
    partition: Partition,
    estimates: Sequence[pd.DataFrame],
    scenarios: pd.DataFrame,
) -> pd.DataFrame:
    outside = {
        w: shift.is_outside(comparison.sample, w, shift.BULK_TAIL) for w in comparison.worlds
    }
    tables = []
    for level, rows in zip(partition.answered, partition.members, strict=True):
        own = [each[each["level"] == level] for each in estimates]
        total = headline(own, scenarios, partition.joint(comparison.confidence))[["world", *RATIO]]
        shares = {world: flags[rows].mean() for world, flags in outside.items()}
        tables.append(total.assign(level=level, outside_bulk=total["world"].map(shares)))
    return pd.concat(tables)
