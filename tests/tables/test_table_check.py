"""A certificate's record against the auditor's table and pins."""

import msgspec
import pytest

from oipac_verify.errors import InputError
from oipac_verify.formats.tables import Selection, TableRecord, read_sample
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.table import check_table

TEXT = "id,a,b,y\n1,0.5,7,no\n2,1.5,3,yes\n3,2.5,4,no\n"
TABLE = {"id": [1, 2, 3], "a": [0.5, 1.5, 2.5], "b": [7, 3, 4], "y": ["no", "yes", "no"]}
RECORD = read_sample(TABLE, Selection("y", ignore="id", rows="1-2")).record


def forged(record=RECORD, **fields):
    return msgspec.convert(msgspec.to_builtins(record) | fields, TableRecord)


def refutations(record, **options):
    _, checks = check_table(record, Options(**options))
    return [check.detail for check in checks if check.status == "refuted"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (TEXT, ["table"]),
        ("Y;B;A\r\nNO;7;0,50\r\nYes;3,0;1,5\r\nno;4;2,5", ["table", "table.columns"]),
    ],
)
def test_the_table_holds_however_it_is_saved(saved, text, names):
    sample, checks = check_table(RECORD, Options(data=saved(text)))
    assert sample.points.tolist() == [[0.5, 7], [1.5, 3]]
    assert [check.name for check in checks] == names
    assert checks[0].status == "holds"


def test_a_record_without_names_is_checked_by_position_and_shown_with_names(saved):
    record = read_sample(saved(TEXT.partition("\n")[2]), Selection(4, ignore=[1])).record
    _, checks = check_table(record, Options(data=saved(TEXT)))
    assert checks[0].status == "holds"
    assert "label 'y'" in checks[0].detail


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TEXT.replace("0.5", "0.6"), "the values differ"),
        (TEXT.replace("7,no", "7,yes"), "the values differ"),
        (TEXT.replace("a,b", "b,a"), "the values differ"),
        (TEXT + "4,1,1,no\n", "the number of rows differs"),
        (TEXT.replace("4,no", "4,maybe"), "the negative labels differ"),
        (TEXT.replace("yes", "si"), "'yes' does not occur"),
        (TEXT.replace("a,b", "a,c"), "no column 'b'"),
        (TEXT.partition("\n")[2], "no column 'y'"),
        ("id,a,b,y\n1,0.5,7,yes\n", "there is no row 2"),
    ],
)
def test_another_table_is_refuted(saved, text, reason):
    sample, [check] = check_table(RECORD, Options(data=saved(text)))
    assert (sample, check.status) == (None, "refuted")
    assert reason in check.detail


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"positive": ["no"], "negative": ["yes"]}, "the values differ"),
        ({"negative": []}, "the negative labels differ"),
        ({"rows": "2-3"}, "the values differ"),
        ({"total_rows": 2}, "the number of rows differs"),
        ({"columns": ["Y", "y"], "features": ["Y"]}, "are one column"),
        ({"columns": ["column 4", "y"], "features": ["column 4"]}, "are one column"),
        ({"columns": ["2-3", "y"], "features": ["2-3"]}, "no column '2-3'"),
    ],
)
def test_a_forged_record_is_refuted(fields, reason):
    [detail] = refutations(forged(**fields), data=TABLE)
    assert reason in detail


def test_a_record_cannot_turn_a_row_into_a_header_or_back(saved):
    path = saved("5,9\n6,3\n8,1\n")
    dropped = read_sample(path, Selection(header=True)).record
    assert "no column '5'" in refutations(dropped, data=path)[0]
    nameless = forged(dropped, columns=["column 1", "column 2"], features=["column 1", "column 2"])
    assert "the number of rows differs" in refutations(nameless, data=path)[0]
    assert not refutations(dropped, data=path, header=True)
    assert "has 2 rows" in refutations(read_sample(path).record, data=path, header=True)[0]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"features": []}, "at least one"),
        ({"features": ["a", "a"]}, "none repeated"),
        ({"features": ["b", "a"]}, "in their order"),
        ({"features": ["a", "y"]}, "may not be a feature"),
        ({"label": "z"}, "one of the columns"),
        ({"negative": ["YES"]}, "listed twice"),
        ({"rows": "2,1"}, "increasing ranges"),
        ({"rows": "1,1"}, "row 1 is listed twice"),
        ({"rows": "1-4"}, "no row 4"),
        ({"digest": "0"}, "digest"),
    ],
)
def test_an_impossible_record_is_malformed(fields, reason):
    with pytest.raises(msgspec.ValidationError, match=reason):
        forged(**fields)


@pytest.mark.parametrize("data", [TABLE, None])
@pytest.mark.parametrize(
    ("pin", "right", "wrong"),
    [
        ("label", "last", "id"),
        ("features", ["b", 2], ["a", "y"]),
        ("ignore", ["ID"], ["id", "a"]),
        ("rows", [2, 1], "1-3"),
        ("positive", ["YES"], ["no"]),
    ],
)
def test_pins(data, pin, right, wrong):
    assert not refutations(RECORD, data=data, **{pin: right})
    [detail] = refutations(RECORD, data=data, **{pin: wrong})
    assert detail.startswith("you asked for")


def test_a_row_of_totals_is_refused_unless_the_record_leaves_rows_out(saved):
    path = saved("a,b\n1,5\n2,7\n4,1\n7,13\n")
    assert not refutations(read_sample(path, Selection(rows="1-3")).record, data=path)
    with pytest.raises(InputError, match="sums up the rows above"):
        refutations(read_sample(path, Selection(rows="1-4")).record, data=path)


def test_the_order_of_a_records_columns_cannot_choose_the_decimal_mark(saved):
    rows = [("1.5", "1,5", "980", "no"), ("1", "2", "1.250", "yes"), ("3", "4", "7", "no")]
    swapped = "b;a;x;y\n" + "".join(f"{b};{a};{x};{y}\n" for a, b, x, y in rows)
    record = read_sample(saved(swapped), Selection("y", rows="2-3"), mixed=True).record
    table = saved("a;b;x;y\n" + "".join(";".join(row) + "\n" for row in rows))
    _, [check] = check_table(record, Options(data=table), mixed=True)
    assert "the values differ" in check.detail


def test_pins_alone_establish_nothing():
    sample, checks = check_table(RECORD, Options(label="y"))
    assert (sample, [check.status for check in checks]) == (None, ["note"])


def test_a_pin_that_names_no_column_is_a_usage_error():
    with pytest.raises(InputError, match="no column 'z'"):
        check_table(RECORD, Options(data=TABLE, label="z"))
