"""Selections, labels, predictions, and tables held in memory."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from oipac_verify import certify
from oipac_verify.errors import InputError
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.learner.pac.csv_output import write_table
from oipac_verify.learner.pac.new_rows import read_features

TABLE = {"id": [7, 8, 9], "Age": [30, 40, 50], "a-b": [1.5, 2.5, 3.5], "y": ["no", "yes", "no"]}


@pytest.mark.parametrize(
    ("selection", "features"),
    [
        (Selection("y"), ("id", "Age", "a-b")),
        (Selection("last", ignore=[1]), ("Age", "a-b")),
        (Selection(4, features=["a-b", " age "]), ("Age", "a-b")),
        (Selection("Y", features=["1-3"], ignore="Age"), ("id", "a-b")),
        (Selection(ignore=["3-last"]), ("id", "Age")),
        (Selection(features=np.array([2])), ("Age",)),
    ],
)
def test_columns_keep_the_order_of_the_table(selection, features):
    sample = read_sample(TABLE, selection)
    assert sample.record.features == features
    assert sample.points.T.tolist() == [TABLE[name] for name in features]


@pytest.mark.parametrize("rows", ["3,1", [3, 1], np.array([1, 3]), range(1, 4, 2), "1, last"])
def test_labels_are_judged_on_the_whole_column(rows):
    sample = read_sample(TABLE, Selection("y", rows=rows))
    assert (sample.rows.tolist(), sample.labels.tolist()) == ([1, 3], [-1, -1])
    assert (sample.record.positive, sample.record.total_rows, sample.record.whole) == (
        ("yes",),
        3,
        False,
    )


def test_many_features_are_described_by_what_was_left_out():
    record = read_sample(np.ones((2, 30)), Selection(2, ignore=[1])).record
    assert record.describe() == (
        "label 'column 2' (+1 is '1'; -1 is none), "
        "features all 28 columns other than 'column 1', 'column 2', rows 1-2 of 2"
    )


def test_faults_outside_the_chosen_rows_do_not_matter(saved):
    sample = read_sample(saved("x,y\n1,a\n?,\n3,b\n"), Selection("y", rows="1,3"))
    assert (sample.points.tolist(), sample.labels.tolist()) == ([[1], [3]], [-1, 1])


@pytest.mark.parametrize(
    ("selection", "reason"),
    [
        (Selection("z"), "no column 'z'; it has 'id', 'Age'"),
        (Selection(0), "no column 0; they run from 1 to 4"),
        (Selection(-1), "no column '-1'"),
        (Selection(True), "give a name or a position"),
        (Selection("1-2"), "give one column"),
        (Selection("y", features=["2-4"]), "is the label, so it may not be a feature"),
        (Selection("y", features=["Age", 2]), "listed twice"),
        (Selection("y", ignore=["1-3"]), "no feature is left"),
        (Selection(), "column 'y', row 1: 'no' is not a number"),
        (Selection("y", rows="1-2,2"), "row 2 is listed twice"),
        (Selection("y", rows="1-99999999999999"), "the table has 3 rows"),
        (Selection("y", rows=[0, 1]), "rows count from 1"),
        (Selection("y", rows="3-1"), "ranges run upwards"),
        (Selection("y", rows=[True, False]), "give rows from 1"),
        (Selection("y", rows=[]), "no rows are chosen"),
        (Selection("y", positive=["yse"]), "'yse' does not occur"),
        (Selection("y", positive=["yes", "no"]), "not all"),
        (Selection(ignore="y", positive=["yes"]), "without `label`"),
    ],
)
def test_refused_selections(selection, reason):
    with pytest.raises(InputError, match=reason):
        read_sample(TABLE, selection)


def test_an_integer_that_is_a_name_and_a_position_is_refused():
    frame = pd.DataFrame([[5, 6, 1], [7, 8, 0]])
    assert read_sample(frame, Selection("2")).labels.tolist() == [1, -1]
    with pytest.raises(InputError, match="both a name and another column's position"):
        read_sample(frame, Selection(2))


@pytest.mark.parametrize(
    "pair",
    [
        ("No", "Yes"),
        (False, True),
        (0, 1),
        (-1.0, 1.0),
        (1, 2),
        ("9", "10"),
        ("g", "h"),
        ("B", "m"),
        ("-", "+"),
        ("not ill", "ill"),
        ("negative", "detected"),
    ],
)
def test_the_positive_label_does_not_depend_on_the_order_of_rows(pair):
    assert read_sample(([1, 2], list(pair))).labels.tolist() == [-1, 1]
    assert read_sample(([1, 2], list(pair[::-1]))).labels.tolist() == [1, -1]


@pytest.mark.parametrize(("label", "sign"), [("no", -1), (0, -1), ("yes", 1), (1, 1)])
def test_a_lone_label_keeps_its_meaning(label, sign):
    assert read_sample(([1], [label])).labels.tolist() == [sign]


def test_truth_values_keep_their_spelling():
    record = read_sample(([1, 2], np.array([True, False]))).record
    assert (record.positive, record.negative) == (("True",), ("False",))


def test_many_labels_with_the_positive_ones_named():
    sample = read_sample(([1, 2, 3, 4], [7.0, 3.0, 10.0, 5.0]), Selection(positive=["10", 7]))
    assert sample.labels.tolist() == [1, -1, 1, -1]
    assert (sample.record.positive, sample.record.negative) == (("7", "10"), ("3", "5"))


@pytest.mark.parametrize(
    "source",
    [
        pd.DataFrame(TABLE),
        pd.DataFrame(TABLE).convert_dtypes().astype({"y": "category"}),
        pl.DataFrame(TABLE),
        pl.LazyFrame(TABLE).cast({"y": pl.Categorical, "a-b": pl.Decimal(5, 2), "id": pl.Int128}),
        pd.DataFrame(TABLE).to_numpy(),
        pd.DataFrame(TABLE).to_records(index=False),
        [list(row) for row in zip(*TABLE.values(), strict=True)],
        (pd.DataFrame(TABLE).drop(columns="y"), pd.Series(TABLE["y"])),
        (pl.DataFrame(TABLE).drop("y"), pl.Series([False, True, False])),
    ],
)
def test_every_source_gives_one_digest(source):
    assert (
        read_sample(source, Selection("last")).record.digest
        == read_sample(TABLE, Selection(4)).record.digest
    )


def test_the_digest_is_fixed_and_depends_on_every_value():
    digests = [
        read_sample(source).record.digest
        for source in (([1, 2], [0, 1]), ([1, 2], [1, 0]), ([2, 1], [0, 1]), [1, 2], [[1, 2]])
    ]
    assert len(set(digests)) == 5
    assert digests[0] == "bb58d90929174626fe34fa2a423f2a605d5d8f3b5bbf874d98cdfb21b80ec9ca"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (pl.DataFrame({"x": [1, None]}), "column 'x', row 2: '' is a missing value"),
        (pd.DataFrame({"x": [1, None]}), "column 'x', row 2: 'nan' is a missing value"),
        (np.ma.array([1, 2], mask=[0, 1]), "column 1, row 2: '' is a missing value"),
        (([1, 2], [1, np.nan]), "column 2, row 2: 'nan' is a missing value"),
        (pd.DataFrame({"x": pd.to_datetime(["2024-01-01"])}), "is not a number"),
        ([1j], "is not a number"),
        (np.array([2**53, 2**53 + 1]), "differ only past the 15 digits"),
        ([0.5, 2**53, 2**53 + 1], "differ only past the 15 digits"),
        ([[1, 2], [3]], "rows differ in length"),
        (([1, 2], [1]), "columns differ in length: 1 and 2"),
        (([1], [[1, 0]]), "labels have 2 columns"),
        ({"x": ["\ud800"]}, "text that is not Unicode"),
        ({"x": 1}, "list of cells"),
        ([], "is empty"),
        (None, "cannot read a table from this NoneType"),
        ((np.arange(10_001), np.arange(10_001)), "too many different values to be labels"),
    ],
)
def test_refused_sources(source, reason):
    with pytest.raises(InputError, match=reason):
        read_sample(source)


@pytest.mark.parametrize(
    "text",
    ["y,a,b\nyes,YES,no\nno,yes, No\n", "yes,yes,no\nno,yes,no\n", "y,a,b\n1,1.0,0\n0,True,0"],
)
def test_predictions_use_the_vocabulary_of_the_labels(saved, text):
    sample = read_sample(saved(text), Selection(1), predictions=True)
    assert (sample.points.tolist(), sample.labels.tolist()) == ([[1, -1], [1, -1]], [1, -1])


def test_predictions_supply_a_value_that_no_label_has(saved):
    sample = read_sample(saved("y,a\nb,b\nb,m\n"), Selection("y"), predictions=True)
    assert (sample.points.tolist(), sample.labels.tolist()) == ([[-1], [1]], [-1, -1])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("y,a,b\n1,1,0\n0,1,0.7\n", "column 'b', row 2: '0.7' is none of the labels '0', '1'"),
        ("y,a\n1,1\n-1,0\n", "column 'a', row 2: '0' is none of the labels '-1', '1'"),
        ("y,a,b\n1,1,0\n0,,1\n", "column 'a', row 2: '' is a missing value"),
    ],
)
def test_refused_predictions(saved, text, reason):
    with pytest.raises(InputError, match=reason):
        read_sample(saved(text), Selection("y"), predictions=True)


@pytest.mark.parametrize(
    "text", ["note,A-B,age\nnew,0.5,60\n", "5,60,0.5,yes\n", "5,60,0.5\n", "60,0.5\n"]
)
def test_new_points_are_matched_by_name_or_else_by_position(saved, text):
    record = read_sample(TABLE, Selection("y", ignore="id")).record
    assert read_features(saved(text), record).tolist() == [[60, 0.5]]


def test_new_points_for_a_table_that_had_no_header(saved):
    record = read_sample(saved("81,M,1.5,4\n82,B,2.5,6\n"), Selection(2, ignore=[1])).record
    for text in ("83,?,7.5,9\n", "83,7.5,9\n", "a,b\n7.5,9\n"):
        assert read_features(saved(text), record).tolist() == [[7.5, 9]]
    with pytest.raises(InputError, match="has 5 columns; with no names to match, it needs 2 or 3"):
        read_features(saved("1,5,2,6,3\n"), record)


def test_new_points_must_have_every_named_feature():
    with pytest.raises(InputError, match="no column 'Age'"):
        read_features(
            {"id": [1], "years": [2], "a-b": [3]}, read_sample(TABLE, Selection(4)).record
        )


def test_new_predictions_use_the_recorded_vocabulary():
    table = {"y": ["b", "m"], "a": ["m", "m"]}
    record = read_sample(table, Selection("y", positive="b"), predictions=True).record
    assert read_features({"a": ["B", "m"]}, record, predictions=True).tolist() == [[1], [-1]]


def test_written_text_stays_text(tmp_path):
    cells = ["=1+1", "@a", "-1", "+", "a,b", "\x1b[2J", "-x"]
    write_table(tmp_path / "out.csv", {"=name": cells, "n": np.arange(7) - 1.5})
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "'=name,n",
        "'=1+1,-1.5",
        "'@a,-0.5",
        "-1,0.5",
        "+,1.5",
        '"a,b",2.5',
        r"\x1b[2J,3.5",
        "'-x,4.5",
    ]


@pytest.mark.parametrize(
    "problem", [{"trace": ["--", "-+", "++"]}, {"points": 3, "hypotheses": "thresholds"}]
)
def test_a_verdict_without_a_table_imports_only_the_record(tmp_path, problem):
    certify(**problem, output=tmp_path / "cube.json")
    script = (
        "import sys, oipac_verify; print(oipac_verify.verify('cube.json').verdict,"
        " *(name for name in sys.modules if 'tables.' in name or name == 'polars'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert printed.split() == ["verified", "oipac_verify.formats.tables.record"]
