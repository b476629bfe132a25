from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

from butfor.answers.bootstrap import Bootstrap
from butfor.answers.interval import Interval, limits_of
from butfor.answers.table import RATIO, Answer, Answers
from butfor.graph.stores import AnswerTable
from butfor.report.numbers import roughly, stated
from butfor.study.checks import Check, assess, reasons, worst

BOTH = Answer("risk_ratio", Interval(3, 2, inf), RATIO, "hot days", "caution", "past", basis="both")
RECORD = replace(BOTH, interval=Interval(9, 4, 20), basis="record", draws=np.array([4.0, 20.0]))


def test_limits_are_order_statistics():
    assert limits_of(np.arange(201.0), 0.9).tolist() == pytest.approx([10, 190], abs=1)
    assert Interval.of_draws(2, np.r_[np.ones(90), [inf] * 10], 0.95) == (2, 1, inf)


def test_an_undefined_draw_counts_against_both_limits():
    assert limits_of(np.r_[np.ones(90), [nan] * 10], 0.95).tolist() == [-inf, inf]
    assert limits_of(np.r_[np.ones(99), nan], 0.95).tolist() == [1, 1]
    assert np.isnan([limits_of(np.empty(0), 0.95), limits_of(np.full(5, nan), 0.95)]).all()


def test_draws_give_their_interval_back():
    draws = Interval(1, 0.5, 3).draws(0.9, np.random.default_rng(0))
    assert Interval.of_draws(np.median(draws), draws, 0.9) == pytest.approx((1, 0.5, 3), abs=0.01)


def test_a_resample_has_as_many_blocks_as_the_sample():
    whole, *resamples = bootstrap = Bootstrap(np.array([0, 0, 1, 2]), 50, np.random.default_rng(0))
    assert (whole == 1).all()
    assert all(first == second and second + sum(rest) == 3 for first, second, *rest in resamples)
    values = np.array([1.0, 2, 4, 8])
    assert bootstrap.totals(values).tolist() == [weights @ values for weights in bootstrap]


def test_the_first_basis_is_in_force():
    answers = Answers([BOTH, RECORD])
    assert answers.interval("risk_ratio", "past") == BOTH.interval
    assert answers.interval("risk_ratio", "past", basis="record") == RECORD.interval
    assert answers.get("risk_ratio", "future") is None


def test_nothing_is_answered_twice():
    with pytest.raises(ValueError, match="two answers"):
        Answers([BOTH, replace(BOTH, interval=RECORD.interval)])


def test_answers_are_stored_with_their_draws(tmp_path):
    store, at = AnswerTable("answers.parquet"), tmp_path / "answers.parquet"
    store.save(at, Answers([BOTH, RECORD]))
    assert list(store.load(at)) == [BOTH, RECORD]
    assert [each.draws.tolist() for each in store.load(at)] == [[], [4, 20]]


def test_the_ledger_learns_that_a_number_is_withheld():
    told = Answers([replace(BOTH, verdict="unsupported", is_headline=True), RECORD]).for_ledger()
    assert (told["past"]["estimate"], told["past"]["withheld"]) == (3, True)


def test_an_answer_is_stated_with_its_units():
    assert stated(BOTH) == "at least 2.00 times"
    assert stated(replace(BOTH, interval=Interval(1.52, 0.31, 2.7), units="°F")) == (
        "1.5 °F (0.31 to 2.7)"
    )


def test_a_modelled_amount_keeps_three_digits():
    assert [roughly(x) for x in (5178108, 632.6, 12.4, 4.21)] == ["5,180,000", "633", "12", "4.2"]


def test_a_check_without_a_value_does_not_pass():
    checks = {"skill": Check("Skill", 0.1, 0, ".2f", "The skill is {}.", "That is low.")}
    undefined, left_out = (assess({"skill": x}, checks) for x in (nan, "No need."))
    assert [worst(each["status"]) for each in (undefined, left_out)] == ["caution", "supported"]
    assert reasons(undefined) == ["The check 'Skill' gave no value, so it is not passed."]
