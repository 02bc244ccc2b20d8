"""Categories, missing values, identifiers, the digest free of row order, and what choices cost."""

from fractions import Fraction
from itertools import combinations

import msgspec
import numpy as np
import pandas as pd
import polars as pl
import pytest

from oipac_verify.errors import InputError
from oipac_verify.formats.tables import Selection, TableFile, read_sample
from oipac_verify.learner.pac.new_rows import read_features
from oipac_verify.specification.choices import column_sets, usual_columns
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.table import check_table

Y, NAN = Selection("y"), np.nan
TEXT = "age,job,y\n30, Clerk,no\n?,baker,yes\n41,,no\n ,CLERK,yes\n"
CELLS = {"age": [30, None, 41, None], "job": ["Clerk", "baker", None, "CLERK"], "y": [0, 1, 0, 1]}
LONG = {
    "name": [f"p{i}" for i in range(12)],
    "number": [(5 * i) % 12 + 1 for i in range(12)],
    "x": [i * i % 7 for i in range(12)],
    "kind": ["a", "b", None] * 4,
    "y": [0, 1] * 6,
}


def read(source, selection=Y):
    return read_sample(source, selection, mixed=True, canonical=True)


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pd.DataFrame,
        pl.DataFrame,
        lambda cells: pd.DataFrame(cells).convert_dtypes().astype({"job": "category"}),
        lambda cells: pl.DataFrame(cells).cast({"job": pl.Categorical}),
    ],
)
def test_files_and_frames_give_the_same_categories_and_gaps(saved, make):
    sample = read(make(CELLS))
    np.testing.assert_equal(sample.points, [[30, 1], [NAN, 0], [41, NAN], [NAN, 1]])
    assert sample.levels == (None, ("baker", "CLERK"))
    assert sample.record.digest == read(saved(TEXT)).record.digest
    assert b"baker" not in msgspec.json.encode(sample.record)


def test_the_sorted_digest_is_fixed():
    assert (
        read(CELLS).record.digest
        == "5188c1b00e31e90249665147a88afe8db4ca7eac87a1c6eb93cc1122c773940b"
    )


def test_forms_of_one_letter_are_one_category():
    sample = read({"x": ["caf\u00e9 noir", "cafe\u0301\u00a0noir", "tea"], "y": [0, 1, 0]})
    assert sample.points.ravel().tolist() == [0, 0, 1]


def test_new_rows_keep_the_fitted_levels():
    sample = read(CELLS)
    new = {"job": ["pilot", "clerk", "NA", 7], "age": ["?", 1, 2, 3]}
    points = read_features(new, sample.record, levels=sample.levels)
    np.testing.assert_equal(points, [[NAN, 2], [1, 1], [2, NAN], [3, 2]])
    with pytest.raises(InputError, match="column 'age', row 1: 'old' is not a number"):
        read_features({"job": ["baker"], "age": ["old"]}, sample.record, levels=sample.levels)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["1", "2", "many", "?", "?", "?"], "row 3: 'many' is not a number"),
        ([*map(str, range(30)), *["unknown"] * 40], "row 31: 'unknown' is not a number"),
        (["5%", "7%", "8%"], "row 1: '5%' is not a number"),
        (["$5", "$7", "free"], r"row 1: '\$5' is not a number"),
        ([f"({i}.5)" for i in range(30)], r"row 1: '\(0.5\)' is not a number"),
        ([f'="{i}"' for i in range(30)], "row 1: '=.0.' is not a number"),
        ([f"{i}.5 kg" for i in range(30)], "row 1: '0.5 kg' is not a number"),
        *(
            ([form.format(i) for i in range(30)], "row 1: .* is not a number")
            for form in ("{}kg", "{}°C", "¥{}", "<{}", "[{}]", "{}.5-", "{}.5K", "USD {}.50")
        ),
        (["1", "inf", "?"], "row 2: 'inf' is not a finite number"),
    ],
)
def test_numbers_with_stray_words_are_no_categories(cells, reason):
    with pytest.raises(InputError, match=reason):
        read({"x": cells, "y": [1] * len(cells)})


@pytest.mark.parametrize("cells", [("36 months", "60 months"), ("'1'", "'3'")])
def test_a_few_different_measures_are_categories(cells):
    assert read({"term": cells * 9, "y": [0, 1] * 9}).levels == (cells,)


@pytest.mark.parametrize("form", ["{}B", "E{}.5", "#{}", "{}-VHVEG", "Room {}", "Golf 1.{} TDI"])
def test_many_different_codes_are_categories(form):
    cells = [form.format(i) for i in range(30)]
    assert sorted(read({"x": cells * 2, "y": [0, 1] * 30}).levels[0]) == sorted(cells)


@pytest.mark.parametrize(
    ("odd", "number", "value"), [("1,2", "2.125", 2.125), ("1,2", "2.5", 2.5), ("1,250", "2", 2)]
)
def test_categories_have_no_say_in_the_decimal_mark(saved, odd, number, value):
    path = saved(f'answer,x,y\n"{odd}",{number},0\nnone,3,1\nall,4,1\n')
    assert read(path).points[:, 1].tolist() == [value, 3, 4]


def test_categories_that_look_like_numbers_can_be_declared(saved):
    file = TableFile(saved("children,y\n0,a\n1,b\n1,a\n3+,b\n"), categories="children")
    frame = pd.DataFrame({"children": pd.Categorical([0, 1, 1, "3+"]), "y": list("abab")})
    assert read(file).record.digest == read(frame).record.digest
    assert sorted(read(file).levels[0]) == ["0", "1", "3+"]


def test_a_rare_category_in_the_first_row_makes_no_header(saved):
    rows = "".join(f"{i},{'ab'[i % 2]},{i % 2 == 0},yes\n" for i in range(9))
    assert read(saved("5,c,True,yes\n" + rows), Selection(4)).record.total_rows == 10


@pytest.mark.parametrize(
    ("columns", "selection", "features"),
    [
        (LONG, Y, ("x", "kind")),
        (LONG, Selection("y", features=["number", "x"]), ("number", "x")),
        (LONG, Selection("y", ignore=["name", "x", "kind"]), ("number",)),
        (["name", "number", "y"], Y, ("number",)),
        (["name", "y"], Y, ("name",)),
    ],
)
def test_identifiers_are_left_out_unless_named_or_alone(columns, selection, features):
    assert read({name: LONG[name] for name in columns}, selection).record.features == features


@pytest.mark.parametrize(
    "cells",
    [[*range(11), 12], [i + 0.5 for i in range(12)], [*range(11), None], [*"abcdefghijk", "a"]],
)
def test_a_column_that_does_more_than_identify_is_kept(cells):
    assert read({**LONG, "number": cells}).record.identifiers == ("name",)


def test_a_reordered_table_is_the_same_table():
    record, frame = read(LONG).record, pd.DataFrame(LONG).sample(frac=1, random_state=0)
    assert "only count or name the rows: 'name', 'number'" in record.describe()
    sample, checks = check_table(record, Options(data=frame, ignore=[]), mixed=True)
    assert [check.status for check in checks] == ["holds", "note"]
    assert usual_columns(sample.record)


@pytest.mark.parametrize(
    "change",
    [{"y": [1, 0] * 6}, {"x": LONG["x"][::-1]}, {"kind": ["a", "c", None] * 4}, {"x": [NAN] * 12}],
)
def test_the_sorted_digest_still_binds_rows_and_categories(change):
    _, [check] = check_table(read(LONG).record, Options(data=LONG | change), mixed=True)
    assert "the values differ" in check.detail


def test_a_record_cannot_pass_a_feature_off_as_an_identifier():
    record = read(LONG, Selection("y", ignore="x")).record
    forged = msgspec.structs.replace(record, identifiers=("name", "number", "x"))
    assert usual_columns(forged)
    _, [check] = check_table(forged, Options(data=LONG), mixed=True)
    assert "'x' does more than count or name the rows" in check.detail
    hidden = msgspec.structs.replace(record, columns=("name", "number", "kind", "y"))
    assert not usual_columns(check_table(hidden, Options(data=LONG), mixed=True)[0].record)


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_the_charges_for_all_sets_of_columns_sum_to_at_most_delta(width):
    names = list(LONG)[-1 - width : -1]
    table = {name: LONG[name] for name in [*names, "y"]}
    sets = [chosen for size in range(width) for chosen in combinations(names, size + 1)]
    records = [read(table, Selection("y", features=chosen)).record for chosen in sets]
    shares = [1 / column_sets(record) for record in records]
    assert sum(shares) <= 1
    assert max(shares) == 1 / column_sets(read(table).record) >= Fraction(19, 20)


def test_a_counter_is_still_an_identifier_once_rows_were_dropped():
    table = {"id": [i for i in range(90) if i % 7], "x": [0.5] * 77, "y": [0] * 40 + [1] * 37}
    assert read(table).record.identifiers == ("id",)
