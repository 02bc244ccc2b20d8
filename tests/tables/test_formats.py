"""Other formats, the options that override each guess, and files that once were misread."""

import gzip
import multiprocessing
import re
import subprocess
import sys
import warnings
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from oipac_verify import fit, verify_all
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables import Selection, TableFile, files, read_sample

FAULTS = Path(__file__).parent / "faults"
TABLE = {"x": [0.1234567890123, 1e-12, 3.0], "z": [True, False, True], "y": ["no", "yes", "no"]}
Y = Selection("y")
DIGEST = read_sample(TABLE, Y).record.digest


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 1, row)
    return path


def test_gzip_and_parquet(saved, tmp_path):
    frame = pl.DataFrame(TABLE)
    packed = saved(gzip.compress(b"Plants\r\n" + frame.write_csv().encode()), "t.csv.GZ")
    frame.with_columns(tags=pl.lit([1, 2])).write_parquet(tmp_path / "t[1].parquet")
    assert read_sample(packed, Y).record.digest == DIGEST
    assert (
        read_sample(tmp_path / "t[1].parquet", Selection("y", ignore="tags")).record.digest
        == DIGEST
    )


def test_a_workbook_keeps_every_digit_below_its_title(tmp_path):
    rows = [["Plants, by height"], [], list(TABLE), *zip(*TABLE.values(), strict=True)]
    path = workbook(tmp_path / "t.xlsx", {"first": rows, "second": [["a", "y"], [5, 1]]})
    assert read_sample(path, Y).record.digest == DIGEST
    assert read_sample(TableFile(path, skip=2), Y).record.digest == DIGEST
    assert read_sample(TableFile(path, sheet="second"), Y).points.tolist() == [[5]]
    with pytest.raises(InputError, match=r"cannot read the workbook .*third"):
        read_sample(TableFile(path, sheet="third"), Y)


def test_a_stray_cell_in_the_far_corner_cannot_fill_memory(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", [1, 0])
        sheet.write("XFD1048576", "x")
    with pytest.raises(LimitError, match="remove any stray cell"):
        read_sample(path)


@pytest.mark.parametrize("suffix", [".csv.gz", ".parquet", ".xlsx"])
def test_a_file_that_is_not_of_its_format(saved, suffix):
    with pytest.raises(InputError, match=r"not a readable|cannot read the workbook"):
        read_sample(saved("x,y\n1,0\n", f"t{suffix}"))


def test_packed_files_are_bounded_when_unpacked(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_TABLE_BYTES", 10_000)
    book = workbook(tmp_path / "t.xlsx", {"a": [[1, 0]] * 200})
    for path in (saved(gzip.compress(b"1,0\n" * 3000), "t.gz"), book):
        with pytest.raises(LimitError, match="unpacks to more than"):
            read_sample(path)


@pytest.mark.parametrize(
    ("text", "options", "points"),
    [
        ("x;y\n1.250;a\n980;b\n", {"decimal": ","}, [1250, 980]),
        ("x;y\n1.250;a\n980;b\n", {"decimal": "."}, [1.25, 980]),
        ("x:y\n1:a\n2:b\n", {"separator": ":"}, [1, 2]),
        ("x\n1,5\n2,0\n", {"separator": "tab"}, [1.5, 2]),
        ("7,8\n\nx,y\n1,a\n2,b\n", {"skip": 1}, [1, 2]),
        ("one,\n1,\n2,\n", {"skip": 0}, [1, 2]),
    ],
)
def test_an_option_overrides_a_guess(saved, text, options, points):
    sample = read_sample(TableFile(saved(text), **options), Selection(features=[1]))
    assert sample.points.ravel().tolist() == points


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"decimal": "comma"}, "give '.' or ','"),
        ({"skip": -1}, "give a number of lines"),
        ({"skip": 10**9}, "is empty"),
        ({"separator": "::"}, "one ASCII character"),
        ({"separator": ""}, "one ASCII character"),
        ({"categories": ["w"]}, "no column 'w'"),
        ({"sheet": "first"}, "is no workbook"),
    ],
)
def test_refused_options(saved, options, reason):
    with pytest.raises(InputError, match=reason):
        read_sample(TableFile(saved("x,y\n1,0\n"), **options))


def test_the_options_reach_commands_and_batches(saved, tmp_path, oipac):
    path = saved("x;y\n" + "".join(f"1.{100 + 7 * i};{int(i > 14)}\n" for i in range(30)))
    run = tmp_path / "run.npz"
    fit(TableFile(path, decimal=","), label="y", output=run)
    [report] = verify_all([run], data=TableFile(path, decimal=","))
    assert report.verdict == "verified"
    codes = [
        oipac("verify", run, *options).code
        for options in (
            ("--data", path, "--decimal", ","),
            ("--data", path, "--decimal", "."),
            ("--decimal", ","),
        )
    ]
    assert codes == [0, 1, 2]


def test_short_lines_cannot_fill_memory(saved):
    with pytest.raises(LimitError, match="too many empty or short lines"):
        read_sample(saved(("1," * 999 + "1\n") * 60 + "1\n" * 20_000))


def test_a_quote_in_a_comment():
    assert read_sample(FAULTS / "comment-quote.csv", Selection("ok")).record.total_rows == 12


def test_row_names_as_r_writes_them():
    path = FAULTS / "r-write-table-comma.csv"
    assert read_sample(path, Selection("ok"), canonical=True).record.features == ("a", "b")
    with pytest.raises(InputError, match="row index or row names"):
        read_sample(path, Selection("ok"))


@pytest.mark.parametrize("name", ["__index_level_0__", "Unnamed: 0", "Unnamed: 0.1"])
def test_an_index_that_pandas_saved_is_no_feature_by_default(tmp_path, name):
    pl.DataFrame({**TABLE, name: [7, 2, 40]}).write_parquet(path := tmp_path / "t.parquet")
    with pytest.raises(InputError, match=f"'{name}' has no name of its own.* `ignore` 4"):
        read_sample(path, Y)
    assert read_sample(path, Selection("y", ignore=[4])).record.digest == DIGEST


def test_a_cover_sheet_is_named_as_the_cause(tmp_path):
    with pytest.raises(InputError, match="name another sheet"):
        read_sample(workbook(tmp_path / "t.xlsx", {"cover": [["Read me"]], "data": [[1, 0]]}))
    with pytest.raises(InputError, match=r"\(first sheet\) has no column 'y'"):
        read_sample(workbook(tmp_path / "t.xlsx", {"cover": [["Read"], ["me"], ["me"]]}), Y)


def test_thousands_points_between_tabs():
    with pytest.raises(InputError, match=r"'1\.300' could have a decimal mark or a thousands"):
        read_sample(FAULTS / "thousands-tab-eu.csv", Selection("ok"))


def test_na_is_a_label_only_if_the_user_names_it():
    sample = read_sample(FAULTS / "label-NA.csv", Selection("ok", positive=["NA"]))
    assert (sample.record.positive, sample.record.negative) == (("NA",), ("EU",))
    for labels in (["EU", "US", "NA"], ["EU", "EU", ""], ["EU", "EU", "NA"]):
        with pytest.raises(InputError, match="is a missing value"):
            read_sample(([1, 2, 3], labels), Selection(positive=["EU"]))
    with pytest.raises(InputError, match="'NA' is a missing value"):
        read_sample(FAULTS / "label-NA.csv", Selection("ok"))


@pytest.mark.parametrize("start", ["x^", "x\x01", '5" nail'])
def test_a_first_cell_that_looks_compressed_or_holds_a_quote(saved, start):
    path = saved(f"{start},1,0\nb,2,1\nc,3,0\n")
    assert read_sample(path, Selection(3, ignore=[1], header=False)).record.total_rows == 3


@pytest.mark.parametrize(
    ("last", "is_data"),
    [
        ("average,9,1", True),
        ("average,2,1", True),
        ("Average,2,0.333", False),
        ("Total:,6,", False),
    ],
)
def test_a_caption_marks_a_summary_only_if_the_numbers_agree(saved, last, is_data):
    path = saved(f"grade,x,y\ngood,1,1\npoor,2,0\ngood,3,0\n{last}\n")
    if is_data:
        assert read_sample(path, Y, mixed=True).record.total_rows == 4
    else:
        with pytest.raises(InputError, match="row that sums up the rows above"):
            read_sample(path, Y, mixed=True)
        assert (
            len(read_sample(path, Selection("y", rows="1-3", positive=[1]), mixed=True).rows) == 3
        )


def test_all_bad_columns_are_reported_at_once(saved):
    with pytest.raises(InputError) as caught:
        read_sample(saved("a,b,c,y\n1,2,3,no\nx,5,,\n7,8,9,yes\n"), Y)
    assert re.findall(r"column '(.)', row 2", str(caught.value)) == ["y", "a", "c"]


@pytest.mark.parametrize("words", [("0", "1"), ("no", "yes")])
@pytest.mark.parametrize("odd", ["TRUE", " 1", "", "7,7"])
def test_a_wide_table_with_a_late_surprise(saved, words, odd):
    cells = np.random.default_rng(0).integers(0, 2, (100, 60))
    cells[-1, 5] = 1
    lines = np.array(words, object)[cells]
    lines[-1, 5] = odd.replace("1", words[1]).replace("TRUE", "TRUE" if words[1] == "1" else "Yes")
    path = saved("\n".join(map(",".join, lines)))
    if odd in ("TRUE", " 1"):
        sample = read_sample(path, Selection(1), predictions=True)
        assert (sample.points == 2 * cells[:, 1:] - 1).all()
    else:
        reason = "line 100 .* has 61 cells" if odd else "column 6, row 100: '' is a missing"
        with pytest.raises(InputError, match=reason):
            read_sample(path, Selection(1), predictions=True)


def test_a_wide_table_whose_later_rows_outgrow_the_narrow_types(saved):
    values = np.vstack([np.full((70, 50), 10), np.arange(70_000).reshape(-1, 50)])
    path = saved("\n".join(",".join(map(str, row)) for row in values.tolist()))
    assert (read_sample(path).points == values).all()


@pytest.mark.parametrize(
    "other",
    [
        pl.Series([1, 2, 3], dtype=pl.Duration),
        pl.Series([object()] * 3, dtype=pl.Object),
        pl.Series([b"\xff", b"", None]),
        pl.Series([{"a": 1}] * 3),
        pl.Series([None] * 3),
        pd.Series([[1], [1, 2], {}]),
        pd.Series([date(2024, 1, 1), 5, None]),
        pd.Series(pd.cut([1, 2, 3], 2)),
        pd.Series(pd.period_range("2024", periods=3)),
        pd.Series(pd.arrays.SparseArray([0.0, 0.0, 1.0])),
        pd.Series([2**70, 1, None]),
    ],
    ids=lambda other: str(other.dtype),
)
def test_an_ignored_column_may_hold_anything(other):
    library, rows = (pl if isinstance(other, pl.Series) else pd), [0, 1, 2] * 4
    frame = library.DataFrame({**TABLE, "other": other})
    assert read_sample(frame, Selection("y", ignore="other")).record.digest == DIGEST
    longer = frame[rows] if library is pl else frame.iloc[rows]
    assert (
        read_sample(longer, Selection("y", ignore="other"), canonical=True).record.total_rows == 12
    )


def test_points_without_names_beside_a_named_label_are_no_row_index():
    sample = read_sample((np.array([[0.5], [1.5]]), pd.Series([0, 1], name="survived")))
    assert sample.record.features == ("column 1",)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("gap", [0, None])
def test_long_integers_beside_floats_are_not_rounded(library, gap):
    cells = [17 * 10**17, 17 * 10**17 + 1, gap]
    column = pd.array(cells, "Int64") if library is pd else cells
    with pytest.raises(InputError, match="differ only past the 15 digits"):
        read_sample(library.DataFrame({"t": column, **TABLE}), Y, mixed=True)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_process_reads_tables(saved):
    path = saved("x,y\n1,no\n2,yes\n")
    digest = read_sample(path, Y).record.digest
    with (
        warnings.catch_warnings(action="ignore"),
        multiprocessing.get_context("fork").Pool(1) as pool,
    ):
        assert pool.apply_async(read_sample, (path, Y)).get(100).record.digest == digest
        with pytest.raises(InputError, match="no column 'z'"):
            pool.apply_async(read_sample, (path, Selection("z"))).get(100)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_the_reader_may_be_first_imported_after_a_fork(saved):
    script = """
import multiprocessing, sys, polars, oipac_verify
polars.read_csv(sys.argv[1])
def count():
    from oipac_verify.formats.tables import read_sample
    return read_sample(sys.argv[1]).record.total_rows
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(count).get(100))
"""
    command = [sys.executable, "-c", script, saved("x,y\n1,0\n2,1\n")]
    assert subprocess.check_output(command, text=True).strip() == "2"
