import csv
import io

import numpy as np
import pandas as pd
import pytest

from butfor.report.spreadsheets import csv_text


def cells(table):
    return list(csv.reader(io.StringIO(csv_text(table), newline="")))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=SUM(A1)", "+1+1", "-1+A1", "@A1", " =A1", "\t=A1", "\r=A1"])
def test_a_formula_stays_text_in_cells_and_headers(text, dtype):
    assert cells(pd.DataFrame({text: [text]}, dtype=dtype)) == [[f"'{text}"], [f"'{text}"]]


def test_a_line_break_cannot_start_a_new_cell():
    assert cells(pd.DataFrame({"a": ["x\r=A1", "x\n=A1"]})) == [["a"], ["x\r=A1"], ["x\n=A1"]]


def test_numbers_stay_numbers():
    table = pd.DataFrame({"x": [-1.5, -np.inf, np.nan], "mixed": [-2, "-3.5e-2", None]})
    assert cells(table)[1:] == [["-1.5", "-2"], ["-inf", "-3.5e-2"], ["", ""]]


def test_the_table_is_left_as_it_was():
    table = pd.DataFrame({"a": ["=A1"]})
    csv_text(table)
    assert table["a"].item() == "=A1"
