from math import inf, nan

import pytest

from butfor.report.numbers import counted, level, number, percent, ratio, share, span, with_error


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1.186, "1.19"),
        (1.0, "1.00"),
        (1.004, "1.004"),
        (0.9996, "0.9996"),
        (1.998, "1.998"),
        (0.0, "0.00"),
        (0.00123, "0.0012"),
        (12345.6, "12,346"),
        (inf, "unbounded"),
        (nan, "undefined"),
        (None, "undefined"),
    ],
)
def test_rounding_moves_no_ratio_onto_a_threshold(value, text):
    assert ratio(value) == text


def test_signs():
    assert number(-0.25, ".2f") == "\N{MINUS SIGN}0.25"
    assert number(-0.0001, ".2f") == "0.00"
    assert percent(-inf) == "unbounded below"


def test_a_small_risk_is_not_shown_as_none():
    assert [share(p) for p in (0.0205, 0.0000123, 0, nan)] == [
        "2.05%",
        "0.0012%",
        "0.00%",
        "undefined",
    ]


def test_phrases():
    assert span(ratio(nan), ratio(nan)) == "undefined"
    assert span(ratio(0.5), ratio(inf)) == "0.50 to unbounded"
    assert with_error("0.5", number(nan)) == "0.5"
    assert [level(0.95), level(0.975)] == ["95%", "97.5%"]
    assert [counted(1, "row"), counted(2000, "row")] == ["1 row", "2,000 rows"]
