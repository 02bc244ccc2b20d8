"""Files as people save them give the clean result, or a message that names the cause."""

import csv
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.tables import (
    Selection,
    TableFile,
    features,
    files,
    read_outcomes,
    read_sample,
    table,
)

CLEAN = "x,z,y\n1250.5,-2,yes\n0,30000,no\n0.25,4,no\n"
POINTS = [[1250.5, -2], [0, 30000], [0.25, 4]]
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "bare CR, none at the end": CLEAN.replace("\n", "\r").strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": "  " + CLEAN.replace(",", "   "),
    "tabs after commas": CLEAN.replace(",", ",\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1250", "1.250").replace("30000", "30.000"),
    "thousands spaces": GERMAN.replace("1250", "1\u202f250").replace("30000", "30 000"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"').replace("30000", '"30,000"'),
    "quoted decimal commas": CLEAN.replace("1250.5", '"1250,5"').replace("0.25", '"0,25"'),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Plants, by height\n\n" + CLEAN,
    "padded titles": "Plants,,\nExported,2024-01-05,\n,,\n" + CLEAN,
    "title and no header": "Plants by height\n" + BODY,
    "comments": "# one, two, three\n# four\n" + CLEAN,
    "NumPy's header": "# " + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n , , \n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},,\n" for line in CLEAN.split()),
    "separator after some rows": CLEAN.replace("no\n", "no,\n"),
    "separator after the header": CLEAN.replace("y\n", "y,\n"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "spaces before quotes": re.sub(r"[^,\n]+", r' "\g<0>"', CLEAN),
    "spaces": CLEAN.replace(",", " , "),
    "line break in a name": CLEAN.replace("x", '"x\n(cm)"'),
    "no header": BODY,
    "other spellings": "x,z,y\n1.2505E+03,−2.0,YES\n-0,+3e4,No\n.25,04,no\n",
    "exponents between tabs": "x\tz\ty\n12505e-1\t-2\tyes\n0\t3.000e4\tno\n2.500e-1\t4\tno\n",
    "zero and one": CLEAN.replace("yes", "1.0").replace("no", "0"),
    "plus and minus one": CLEAN.replace("yes", "+1").replace("no", "-1"),
    "true and false": CLEAN.replace("yes", "TRUE").replace("no", "False"),
    "years as names": "2019,2020,y\n" + BODY.replace("yes", "1").replace("no", "0"),
}

REFUSED = {
    "": "is empty",
    "x,y\n": "has a header but no rows",
    "x,y\n1,yes\n,no\n": "column 'x', row 2: '' is a missing value",
    "x,y\n1,yes\nNaN,no\n": "column 'x', row 2: 'NaN' is a missing value",
    "x,y\n1,yes\n2,?\n": "column 'y', row 2: '?' is a missing value",
    "x,y\n1,yes\n-inf,no\n": "row 2: '-inf' is not a finite number",
    "x,y\n1,yes\n1e999,no\n": "row 2: '1e999' is not a finite number",
    "x,y\n1,yes\n2,no\n5%,no\n": "row 3: '5%' is not a number",
    "x,y\n1,yes\n2,no\n1_0,no\n": "row 3: '1_0' is not a number",
    "x,y\n1,yes\n2,no\n3,maybe\n": "column 'y', row 3: 'maybe' is a third label",
    "x,x,y\n1,2,yes\n": "column 'x': several columns have this name",
    ",x,y\n0,5,yes\n1,7,no\n": "may be a row index",
    "x,z,y\n1,2,yes\n3,no\n4,5,no\n": "line 3 ('3,no') has 2 cells where the table has 3",
    "x,y\n1,yes\n3,5,no\n4,no\n": "line 3 ('3,5,no') has 3 cells where the table has 2",
    "1,5,yes\n3,no\n4,no\n": "line 1 ('1,5,yes') has 3 cells where the table has 2",
    "x\n1,5\n2,0\n": "if the numbers have decimal commas",
    'x,y\n1,yes\n"2,no\n3,no\n': "line 3 ('\"2,no'): check the quotes",
    'x,y\n1,yes\n"2"3"",no\n3,no\n': "check the quotes",
    "x,y\n1,1\n2,0\nTotal,1\n": "ends with a row that sums up",
    "x;y\n1,250;yes\n2,500;no\n": "row 1: '1,250' could have a decimal mark or a thousands mark",
    "x;y\n1.250;yes\n980;no\n": "row 1: '1.250' could have a decimal mark or a thousands mark",
    "x;y\n1,5;yes\n2.5;no\n": "use one decimal mark",
    "0,1,2\n5,7,1\n6,8,0\n": "could be column names or a row of data",
    "0,1\n0.5,1\n0.7,0\n": "could be column names or a row of data",
    "5x,7,1\n6,8,0\n7,9,1\n": "could be column names or a row of data",
    "5x,yes\n6,no\n7,yes\n": "could be column names or a row of data",
    "0.1,0.5,kind\n" + 2 * BODY: "could be column names or a row of data",
    "x,y\n9007199254740993,1\n9007199254740992,0\n": "differ only past the 15 digits",
    "x,y\n1e-400,1\n0,0\n": "differ only past the 15 digits",
    "x\n\n1,5\n2,0\n": "line 1 ('x') has fewer cells",
    "NA,,\n1,2,no\n3,4,yes\n": "row 1: '' is a missing value",
    "?,NA\n1,2\n3,1\n": "row 1: 'NA' is a missing value",
    "sep=§\nx§y\n": "save it with commas",
    CLEAN.encode("utf-16"): "not UTF-8",
    CLEAN.encode("utf-16-le"): "not UTF-8",
}


@pytest.mark.parametrize("style", SAME)
def test_a_style_of_saving_changes_nothing(saved, style):
    sample = read_sample(saved(SAME[style]), Selection(label="last"))
    assert sample.points.tolist() == POINTS
    assert sample.labels.tolist() == [1, -1, -1]
    assert sample.record.digest == read_sample((np.array(POINTS), [1, 0, 0])).record.digest


@pytest.mark.parametrize("text", REFUSED)
def test_a_refusal_names_the_cause(saved, text):
    with pytest.raises(InputError, match=re.escape(REFUSED[text])):
        read_sample(saved(text), Selection(label="last"))


def test_the_user_settles_a_doubtful_header(saved):
    path = saved("0,1,2\n5,7,1\n6,8,0\n")
    assert read_sample(path, Selection(header=True)).record.features == ("0", "1", "2")
    assert read_sample(path, Selection(header=False)).record.total_rows == 3


def test_asking_for_a_name_settles_a_doubtful_header(saved):
    assert read_sample(saved("0.1,0.5,y\n5,7,1\n6,8,0\n"), Selection("y")).record.features == (
        "0.1",
        "0.5",
    )


def test_a_text_column_may_hold_other_separators(saved):
    path = saved('tags,x\na;b,1\n"c;d, ""e""",2\nf;g,3\n')
    assert read_sample(path, Selection(ignore="tags")).points.tolist() == [[1], [2], [3]]


@pytest.mark.parametrize("mark", ["#", "# "])
def test_an_id_with_a_number_sign_is_no_comment(saved, mark):
    path = saved(f"{mark}1,yes,no\n{mark}2,no,no\n{mark}3,yes,no\n")
    assert read_sample(path, Selection(3, ignore=[1]), predictions=True).record.total_rows == 3


def test_a_short_row_is_noticed_even_if_the_last_column_is_ignored(saved):
    with pytest.raises(InputError, match=r"line 3 .* has 2 cells"):
        read_sample(saved("x,z,id\n1,2,7\n3,8\n4,5,9\n"), Selection(ignore="id"))


def test_totals_without_a_caption(saved):
    path = saved("a,b\n1,5\n2,7\n4,1\n7,13\n")
    with pytest.raises(InputError, match="row that sums up the rows above"):
        read_sample(path)
    assert read_sample(path, Selection(rows="1-4")).record.total_rows == 4


def test_totals_without_a_caption_add_no_classes_to_an_audit(saved):
    with pytest.raises(InputError, match="row that sums up the rows above"):
        read_outcomes(saved("y,a\n" + "1,1\n0,1\n" * 3 + "3,6\n"), Selection("y"))


def test_rows_and_lines_are_counted_across_quoted_line_breaks(saved):
    text = "x,,note,y\n" + "".join(f'{i},,"a\nb",{i % 2}\n' for i in range(200))
    selection = Selection("y", ignore="note")
    sample = read_sample(saved(text), selection)
    assert sample.points.ravel().tolist() == list(range(200))
    assert sample.labels.tolist() == [-1, 1] * 100
    with pytest.raises(InputError, match="row 201: 'z' is not a number"):
        read_sample(saved(text + "z,,c,1\n"), selection)
    with pytest.raises(InputError, match=r"line 402 .* has 5 cells"):
        read_sample(saved(text + "1,,c,1,7\n"), selection)


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text('ab ,;"\n', max_size=4), min_size=2, max_size=2), max_size=4),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, quoting):
    path, rows = tmp_path_factory.getbasetemp() / "written.csv", [["a", "b"], *rows]
    with path.open("w", newline="") as file:
        csv.writer(file, quoting=quoting).writerows([["x", "y"], *rows])
    columns, _ = files.read_file(TableFile(path, separator=",", skip=0), True, set())
    found = [[(cell or "").strip() for cell in cells] for _, cells in columns]
    filled = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    assert list(map(list, zip(*found, strict=True))) == filled


def test_every_float_survives_being_saved(saved):
    values = np.random.default_rng(0).integers(0, 2**62, 2000).view(np.float64)
    path = saved("x\n" + "\n".join(map(repr, values.tolist())))
    assert (read_sample(path).points[:, 0] == values).all()


@pytest.mark.parametrize(
    ("module", "limit", "reason"),
    [
        (files, "MAX_TABLE_BYTES", "limit of 2 bytes"),
        (table, "MAX_COLUMNS", "limit of 2 columns"),
        (features, "MAX_NUMBERS", "limit of 2 numbers"),
    ],
)
def test_limits(saved, monkeypatch, module, limit, reason):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(LimitError, match=reason):
        read_sample(saved(CLEAN), Selection("y"))


def test_files_that_are_no_tables(tmp_path, saved):
    with pytest.raises(InputError, match=r"cannot read .*No such file"):
        read_sample(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="save the table as CSV"):
        read_sample(saved(b"PK\3\4\0\0", "book.ods"))


@pytest.mark.parametrize("cells", [("1.5", "1.234,5"), ("1,5", "1,234.5"), ("1,234.5", "1,5")])
def test_cells_that_disagree_about_the_decimal_mark_are_refused(saved, cells):
    with pytest.raises(InputError, match="use one decimal mark"):
        read_sample(saved("x;y\n" + "".join(f"{cell};yes\n" for cell in cells)), Selection("y"))


@pytest.mark.parametrize("odd", ["7,0,1", "2.5,0,1", "1,0,true", "-1,0,1", ",,"])
def test_rows_of_single_digits_mix_with_others(saved, odd):
    rows = [f"{i % 10},{i % 3},{i % 2}" for i in range(60)]
    rows.insert(35, odd)
    sample = read_sample(saved("\n".join(["a,b,y", *rows, ""])), Selection("y"))
    cells = [row.replace("true", "1").split(",") for row in rows if row != ",,"]
    assert sample.points.tolist() == [[float(a), float(b)] for a, b, _ in cells]
    assert sample.labels.tolist() == [2 * int(y) - 1 for _, _, y in cells]


@pytest.mark.parametrize(
    ("odd", "reason"),
    [("?,0,1", "row 41: '.' is a missing"), ("x,0,1", "not a number"), ("1;0,1", "has 2 cells")],
)
def test_a_fault_among_single_digits_is_found(saved, odd, reason):
    half = "1,0,1\n2,1,0\n" * 20
    with pytest.raises(InputError, match=reason):
        read_sample(saved(f"a,b,y\n{half}{odd}\n{half}"), Selection("y"))
