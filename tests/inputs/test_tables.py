import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from butfor.errors import ButforError
from butfor.sources.study_files import prediction_files, read_study_table, table_files, world_files
from butfor.tables import limits
from butfor.tables.reading import ReadOptions, read_table
from butfor.tables.values import blank_out, numbers
from small_study import fires, study

CLEAN = fires().to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
    return read_table(tmp_path / "t.csv", options=ReadOptions(**options))


SPELLINGS = {
    "tabs": fires().to_csv(index=False, sep="\t"),
    "decimal commas": fires().to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": fires().to_csv(index=False, decimal=","),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "titles": 'Fires, by "size\n\n# a, b, c, d, e, f, g, h\n' + CLEAN,
    "padded title": "Fires,,,,,,\nSource,Agency,,,,,\n,,,,,,\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "units": f"{HEADER}\n,,(ha),(degC),(%),(km/h),\n{BODY}",
    "empty rows and a note": CLEAN.replace("\nF01", "\n\n,,,,,,\nF01") + "\nSource: Agency\n",
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "aligned by spaces": fires().to_csv(index=False, sep=" ").replace(" 2", "   2"),
    "a title and a second header": CLEAN.replace("\nF030", f"\nSouth, 2\n\n{HEADER.upper()}\nF030"),
    "a total and a note": CLEAN + "Total,,9999,,,,\nSource: Agency, 2020\n",
    "a rule under the header": f"{HEADER}\n{','.join(['---'] * 7)}\n{BODY}",
    "repeated header": CLEAN.replace("\nF030", f"\n{HEADER}\nF030"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_gives_the_clean_table(tmp_path, spelling):
    assert_frame_equal(read(tmp_path, SPELLINGS[spelling]), fires(), check_exact=True)


def test_every_format_gives_the_same_table(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    fires().set_index("fire").to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        fires().to_excel(book, index=False, startrow=2, startcol=1)
        book.sheets["Sheet1"]["A1"] = "Fires"
    for name in ("t.csv.gz", "t.parquet", "t.xlsx"):
        assert_frame_equal(read_table(tmp_path / name), fires(), check_exact=True)


def test_parquet_keeps_its_types(tmp_path):
    table = pd.DataFrame({"x": np.float32([0.1]), "day": pd.to_datetime(["2020-01-02"])})
    table.to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), table)


def test_several_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        fires(3).to_excel(book, sheet_name="old", index=False)
        fires(5).to_excel(book, sheet_name="new", index=False)
    with pytest.raises(ButforError, match=r"'old', 'new'.*sheet"):
        read_table(tmp_path / "t.xlsx")
    assert len(read_table(tmp_path / "t.xlsx", options=ReadOptions(sheet="new"))) == 5


@settings(
    derandomize=True,
    max_examples=20,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(st.floats(-1e12, 1e12) | st.just(np.nan), max_size=8),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["", "NA", "n/a", "NULL", "-"]),
)
def test_numbers_come_back_exactly(tmp_path, values, dialect, gap):
    table = pd.DataFrame({"label": "a", "x": [*values, 0.5]})
    text = table.to_csv(index=False, sep=dialect[0], decimal=dialect[1], na_rep=gap)
    assert_frame_equal(read(tmp_path, text), table, check_exact=True)


def test_a_mark_that_could_be_either_is_never_guessed(tmp_path):
    text = "a;b\n1.234;1\n12;2\n"
    with pytest.raises(ButforError, match=r"'a', row 1: '1.234.*decimal"):
        numbers(read(tmp_path, text)["a"])
    assert read(tmp_path, text, decimal=",")["a"].tolist() == [1234, 12]
    assert read(tmp_path, text, decimal=".")["a"].tolist() == [1.234, 12]
    assert read(tmp_path, "a;b\n1.234;1,5\n")["a"].tolist() == [1234]
    with pytest.raises(ButforError, match="decimal"):
        numbers(read(tmp_path, 'a,b\n"1,234",1\n')["a"])
    with pytest.raises(ButforError, match="decimal"):
        numbers(read(tmp_path, 'a,crews\n12.345,"1,2"\n')["a"])


def test_the_study_s_columns_tell_the_header_from_a_title_of_its_shape(tmp_path):
    (tmp_path / "t.csv").write_text("Fires, by day, size, place, fuel, and cause, 2010\n" + CLEAN)
    assert_frame_equal(read_study_table(study(table=tmp_path / "t.csv"), tmp_path), fires())


def test_commas_in_headers_and_numbers_do_not_outvote_semicolons(tmp_path):
    table = read(tmp_path, "T, C;RH, %\n1,5;2,5\n")
    assert table.to_dict("list") == {"T, C": [1.5], "RH, %": [2.5]}


def test_codes_keep_their_digits(tmp_path):
    table = read(tmp_path, "a,b\n007,12345678901234567891\n12,12345678901234567892\n")
    assert table["a"].tolist() == ["007", "12"]
    assert table["b"].nunique() == 2


def test_rows_may_be_shorter_than_the_header(tmp_path):
    assert read(tmp_path, "# note\na,b,c,d\n1,2\n3,4\n")["b"].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "no rows"),
        ("t.csv", b"a,b\n", "no rows"),
        ("t.csv", b"a,b\n1,2\n3,4,5\n6,7\n8,9\n", r"Line 3 \(row 2\) has more cells"),
        ("t.csv", "a,b\n\xe9,1\n".encode("cp1252"), "encoding"),
        ("t.csv", b'a,b\n"1,2\n3,4\n', "Line 2 has a quote"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:99], "Cannot be read"),
        ("t.parquet", b"a,b", "Cannot be read"),
        ("t.xlsx", b"a,b", "Cannot be read"),
        ("t.csv", b"a," * 2001 + b"\n", "limit of 2,000 columns"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ButforError, match=f"{name}: .*{message}"):
        read_table(tmp_path / name)


def test_too_many_rows_are_refused_before_parsing(tmp_path):
    with pytest.raises(ButforError, match="limit of 10,000,000 rows"):
        read(tmp_path, "a\n" + "1\n" * (limits.MAX_ROWS + 1))


def test_several_files_are_stacked_by_name_and_read_once(tmp_path):
    fires()[:20].to_csv(tmp_path / "a.csv", index=False)
    fires()[20:].iloc[:, ::-1].rename(columns=str.upper).to_csv(tmp_path / "b.csv", index=False)
    settings = study(table=["*.csv", "./a.csv"])
    assert_frame_equal(read_study_table(settings, tmp_path), fires())
    assert list(table_files(settings, tmp_path)) == ["a.csv", "b.csv"]

    fires()[20:].drop(columns="wind").to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(ButforError, match=r"b\.csv has no column 'wind'"):
        read_study_table(settings, tmp_path)


def test_every_table_that_a_study_reads_is_listed(tmp_path):
    names = ["t.csv", "world.csv", "warming.csv", "theirs.csv"]
    for name in names:
        (tmp_path / name).touch()
    settings = study(
        table="t.csv",
        worlds={
            "a": {"table": "world.csv", "is": "warmer"},
            "b": {"warming": {"table": "warming.csv"}},
        },
        predictions={"theirs": "theirs.csv"},
    )
    listed = [files(settings, tmp_path) for files in (table_files, world_files, prediction_files)]
    assert listed[0] | listed[1] | listed[2] == {name: tmp_path / name for name in names}
    (tmp_path / "warming.csv").unlink()
    with pytest.raises(ButforError, match=r"no file warming\.csv"):
        world_files(settings, tmp_path)


ROWS = CLEAN.splitlines()


def with_lines(**changed):
    return "\n".join(changed.get(f"at{n}", row) for n, row in enumerate(ROWS, start=1))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"at5": 'A,2010-05-01,1,2,3,4,"', "at9": 'B,2010-05-01,1,2,3,4,"'}, "Line 5 has a quote"),
        ({"at5": 'A,",1,2,3,4,x', "at6": 'B,",1,2,3,4,x'}, "Line 5 has a quote"),
        ({"at5": '"A,2010-05-01,1,2,3,4,x', "at40": 'B,2010-05-01,1,2,3,4,"x'}, "Line 5 has a q"),
        ({"at5": 'A,2010-05-01,",",3,4,x'}, r"Line 5 \(row 4\) has fewer"),
        ({"at5": "A,2010-05-01,1,3,4,x"}, r"Line 5 \(row 4\) has fewer"),
        ({"at2": "A,2010-05-01,1,3,4,x"}, r"Line 2 \(row 1\) has fewer"),
        ({f"at{n}": "A,2010-05-01,1,3,4,Grass" for n in range(5, 15)}, "Line 5 .* fewer"),
        ({"at61": "A,2010-05-01,1"}, "Line 61 .* fewer"),
        ({"at5": "A,2010-05-01,1,2,5,3,4,", "at6": "B,2010-05-01,1,2,3,4,"}, "Line 5 .* more"),
        ({"at9": HEADER.replace("temp,rh", "rh,temp")}, "Line 9 is a second header"),
    ],
)
def test_rows_that_would_vanish_or_shift_are_refused(tmp_path, changed, message):
    with pytest.raises(ButforError, match=message):
        read(tmp_path, with_lines(**changed))


def test_a_cell_may_hold_paragraphs_and_inch_marks(tmp_path):
    changed = {"at5": 'A,2010-05-01,1,2,3,4,"Grass, dry\nand tall"', "at6": 'B,,1,2,3,4,6" logs'}
    table = read(tmp_path, with_lines(**changed))
    assert (len(table), *table["fuel"][3:5]) == (60, "Grass, dry\nand tall", '6" logs')


def test_empty_last_cells_may_be_left_out_throughout(tmp_path):
    table = fires().assign(fuel=fires()["fuel"].where(np.arange(60) % 3 > 0))
    assert_frame_equal(read(tmp_path, table.to_csv(index=False).replace(",\n", "\n")), table)


def test_a_table_without_a_header_keeps_its_first_row(tmp_path):
    assert read(tmp_path, "1990,,1\n1991,2.5,2\n1992,3.5,\n")["column_1"][0] == 1990
    assert list(read(tmp_path, "station,1990,1991\nA,2.5,2\nB,3.5,3\n")) == [
        "station",
        "1990",
        "1991",
    ]


def test_a_last_row_that_only_sounds_like_a_total_stays(tmp_path):
    assert len(read(tmp_path, "name,size\nElk,1\nOak,2\nMean Creek,3\n")) == 3
    assert len(read(tmp_path, "kind,size\nmean,1\nmax,2\nmean,3\n")) == 3


def test_a_workbook_s_merged_cells_errors_and_uncalculated_formulas(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Fires"], ["year", "fuel", "size"], [2010, "Grass", 1], [None, "#REF!", "=C3*2"]]
    for row in [*rows, [2011, "Grass", 3]]:
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert table["year"].tolist() == [2010, 2010, 2011]
    with pytest.raises(ButforError, match=r"'size', row 2.*formula without a stored value"):
        blank_out(table["size"], [])
    with pytest.raises(ButforError, match="'fuel', row 2: '#REF!' is a formula's error"):
        blank_out(table["fuel"], [])
    assert blank_out(table["fuel"], ["#REF!"]).count() == 2


@pytest.mark.parametrize(
    "text",
    [
        "date t\n(ymd) (degC)\n2001-01-02 3.5\n2001-01-03 4.5\n",
        "date t\n2001-01-02 3,5\n2001-01-03 4,5\n",
        "# date t\n2001-01-02\t3.5\n2001-01-03\t4.5\n",
        "date,229\n2001-01-02,3.5\ndate,229\n2001-01-03,4.5\n",
        "2001,2020,\ndate,t,place\n2001-01-02,3.5,Elk\n2001-01-03,4.5,Oak\n",
        "2001-01-02,3.5,Elk\n2001-01-03,4.5,Oak\n",
    ],
)
def test_the_first_row_of_values_is_found(tmp_path, text):
    found = read(tmp_path, text).iloc[:, :2].to_numpy().tolist()
    assert found == [["2001-01-02", 3.5], ["2001-01-03", 4.5]]


def test_a_short_first_row_is_no_title(tmp_path):
    with pytest.raises(ButforError, match=r"Line 1 .* fewer"):
        read(tmp_path, "2001,1\n2002,1,3\n2003,1,3\n2004,1,3\n")
