"""The targeted estimator of the risk ratio. docs/explanation/methods.md has the same formulas.

    g(q) = g(p) + x b        RR = mean(q1) / mean(q0)

p is a learner's held-out prediction, and the response model recalibrates it, since learners shrink
the effect of warming. This is not TMLE: it needs no propensity. 0 marks the observed world and 1 a
scenario, and g is the logit or, for a count or an amount, the logarithm.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Integers, Outcomes
from butfor.climate.twins import OBSERVED
from butfor.kinds.impacts.changes import Change, Changes, in_batches
from butfor.kinds.impacts.population import Population
from butfor.learning.encoding import sources
from butfor.learning.families import Family
from butfor.learning.sample import Sample
from butfor.response.additive import SplineBasis
from butfor.response.clusters import ClusterRobust, widest
from butfor.response.model import Design, Fit, Term, fit
from butfor.response.terms import strata

RIDGE = 1.0
# In standard errors. The model is smooth and additive, so a truth with a jump leaves up to one.
# Coarser groups allow for less, since their own errors and quantiles are larger already.
CLUSTERS_BIAS, PERIODS_BIAS = 1.0, 0.5


@dataclass(frozen=True)
class ResponseModel:
    design: Design
    """x0."""
    changes: Changes
    """By scenario, x1 - x0."""
    family: Family

    @classmethod
    def of(cls, sample: Sample) -> "ResponseModel":
        """The numbers that no world changes get splines too. Otherwise a curved effect of position,
        say, that a learner only partly caught would be credited to the temperature there."""
        x, moving, encoder = sample.design.x, sample.design.moving, sample.design.encoder
        numbers = np.flatnonzero([name in encoder["numbers"] for name in sources(encoder)])
        warmed, fixed = x[:, moving], x[:, np.setdiff1d(numbers, moving)]
        warmed_splines, fixed_splines = SplineBasis(warmed), SplineBasis(fixed)
        design = Design.of(
            intercept=Term(np.ones((len(x), 1), bool)),
            # Next to no ridge: it only keeps the intercept of a block without events finite.
            blocks=Term(strata(sample.blocks.codes), 0.01),
            predictors=Term(x, RIDGE),
            warmed_splines=Term(warmed_splines.at(warmed), RIDGE),
            # However many these are, together they get the prior variance of one column.
            fixed_splines=Term(fixed_splines.at(fixed), RIDGE * fixed_splines.width),
        )
        at = design.columns
        changed = np.r_[at["predictors"].start + moving, at["warmed_splines"]]
        return cls(design, Changes(sample.design, warmed_splines, changed), sample.family)

    def with_levels(self, members: Flags) -> "ResponseModel":
        """With an intercept for each level, and its own slope in each predictor that warms."""
        encoded = self.changes.design
        slopes = self.changes.within(members, encoded.x[:, encoded.moving])
        design = self.design.plus(levels=Term(members.T, RIDGE), slopes=Term(slopes, RIDGE))
        changes = self.changes.with_levels(members, design.columns["slopes"])
        return ResponseModel(design, changes, self.family)

    def fit(
        self, outcome: Outcomes, population: Population, predictions: pd.DataFrame | None = None
    ) -> "Recalibration":
        """g(p) is the offset and also a term. Without a learner, it is a plain regression."""
        design, offset = self.design, None
        if predictions is not None:
            offset = self.family.link(predictions[OBSERVED].to_numpy())
            design = design.plus(learner=Term(offset[:, None], RIDGE))
        fitted = fit(design, outcome, self.family, offset)
        return Recalibration(fitted, self.changes, population, predictions, offset)


@dataclass(frozen=True)
class Contrast:
    """m1 = mean(q1) against m0 = mean(q0) over some rows, and how every row bears on that."""

    observed: float
    counterfactual: float
    influence: Floats
    """Of each row on log(m1 / m0)."""
    weights: Floats
    """The influence weights r: how far a row's outcome moves log(m1 / m0), through b."""
    variances: Floats
    """Of each row's outcome, as the model expects it."""
    outcome: Outcomes
    """Zero outside the rows."""
    bias: float
    """Of m1, in a table that was sampled by its outcome."""

    def margin(self, groupings: Sequence[Integers], confidence: float) -> tuple[float, float]:
        """Of log RR, by the grouping of rows that gives the widest; and its standard error."""
        expected = self.weights**2 * self.variances
        errors = robust_errors(expected, groupings, self.outcome, confidence)
        margin, error = widest(errors, self.influence)
        return margin + self.bias / self.counterfactual, error


def robust_errors(
    variances: Floats, groupings: Sequence[Integers], outcome: Outcomes, confidence: float
) -> list[ClusterRobust]:
    """By the study's clusters, and then by day, week and year."""
    return [
        ClusterRobust.of(
            variances, groups, outcome, confidence, PERIODS_BIAS if n else CLUSTERS_BIAS
        )
        for n, groups in enumerate(groupings)
    ]


@dataclass(frozen=True)
class Recalibration:
    """The fitted response model. In an array, rows of the table run along the last axis."""

    fit: Fit
    changes: Changes
    population: Population
    predictions: pd.DataFrame | None
    """p, with a column for each scenario."""
    offset: Floats | None
    """g(p0)."""

    def risks(self, change: Change | None = None, fractions: Floats | float = 1.0) -> Floats:
        """Each row's mean in the population: q0, or q1 after so much of a scenario's change."""
        if change or self.population.offset:
            return self._means(fractions * self._whole(change)[1] if change else 0.0)
        return self.fit.fitted

    def ratio(self, change: Change) -> float:
        """m1 / m0."""
        return self.population.mean(self.risks(change)) / self.population.mean(self.risks())

    def influence_weights(
        self, change: Change, on_q0: Floats, on_q1: Floats, fraction: Floats | float = 1.0
    ) -> Floats:
        """r = X0 inv(H) d, for a quantity that has these slopes in g(q0) and g(q1)."""
        gradient = self.fit.design.x.sums(on_q0 + on_q1)
        gradient[..., change.columns] += change.values.sums(fraction * on_q1)
        return self.fit.influence_weights(gradient)

    def contrasts(
        self, change: Change, members: Flags | bool = True, fractions: Floats | float = 1.0
    ) -> Iterator[Contrast]:
        """One for each set of rows in `members`, or for each line of `fractions` of the change."""
        (whole, shift), q0, y = self._whole(change), self.risks(), self.fit.outcome
        slope, population, variances = self.fit.family.slope, self.population, self.fit.variances
        for rows, fraction in in_batches(members, fractions, len(y)):
            q1, w = self._means(fraction * shift), rows * population.weights
            w /= w.mean(axis=1, keepdims=True)
            m0, m1 = ((w * q).mean(axis=1, keepdims=True) for q in (q0, q1))
            r = self.influence_weights(whole, -w * slope(q0) / m0, w * slope(q1) / m1, fraction)
            influence = population.centred(r * self.fit.residuals + w * (q1 / m1 - q0 / m0), y)
            bias = population.convexity_bias(self.fit, change, q1, w * fraction**2)
            for n, own in enumerate(rows):
                yield Contrast(m0[n, 0], m1[n, 0], influence[n], r[n], variances, y * own, bias[n])

    def _whole(self, change: Change) -> tuple[Change, Floats]:
        """x1 - x0 with the learner's term, and g(q1) - g(q0). They are none for no warming."""
        of_offset = np.zeros(len(self.fit.outcome))
        if (p := self.predictions) is not None and self.offset is not None:
            of_offset = self.fit.family.link(p[change.scenario].to_numpy()) - self.offset
            change = change.plus(self.fit.design.columns["learner"], of_offset[:, None])
        return change, of_offset + change.values.times(self.fit.coefficients[change.columns])

    def _means(self, shift: Floats | float) -> Floats:
        return self.fit.family.mean(self.fit.linear + self.population.offset + shift)
