"""Labels and predictions of any classes, with scores and groups, and their record."""

import msgspec
import numpy as np
import pytest

from oipac_verify.errors import InputError
from oipac_verify.formats.tables import Selection, read_outcomes
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.table import check_outcomes, check_table

TABLE = {
    "y": ["cat", "dog", "eel", "cat"],
    "a": ["CAT", "eel", "eel", "fox"],
    "b": ["dog", "dog", "dog", "cat"],
    "score": [0.5, 0.25, 1.0, 0.0],
    "site": ["north", None, "south", "North"],
}
RECORD = read_outcomes(TABLE, Selection("y", ["a", "b"]), scores="score", by="site").record


def test_classes_are_not_merged():
    read = read_outcomes(TABLE, Selection("y", ignore="score", positive=["cat"]), by="site")
    assert read.record.classes == ("cat", "dog", "eel", "fox")
    assert (read.predictions != read.labels[:, None]).sum(axis=0).tolist() == [2, 2]
    assert read.is_positive.tolist() == [True, False, False, False]
    assert [read.record.groups[g] for g in read.groups] == ["North", "(missing)", "south", "North"]


def test_scores_need_no_predictions(saved):
    path = saved("y;p;note\nno;0,25;a\nyes;0,5;b\nno;?;c\n")
    read = read_outcomes(path, Selection("y", rows="1-2"), scores="p")
    assert (read.scores.tolist(), read.predictions.shape) == ([0.25, 0.5], (2, 0))
    assert read.is_positive[read.labels].tolist() == [False, True]
    _, checks = check_outcomes(read.record, Options(data=path, ignore="note"))
    assert [check.status for check in checks] == ["holds", "note"]


def test_predictions_supply_the_second_class_whatever_its_share():
    read = read_outcomes({"y": [1, 1, 1], "a": [0, 0, 1]}, Selection("y"))
    assert (read.record.classes, read.predictions.T.tolist()) == (("0", "1"), [[0, 0, 1]])


def test_hundreds_of_classes_beside_an_identifier():
    labels = np.arange(600) % 300
    read = read_outcomes({"id": np.arange(600), "y": labels, "a": labels // 2}, Selection("y"))
    assert (read.labels == labels).all() and ([labels // 2] == read.predictions.T).all()


@pytest.mark.parametrize(
    ("table", "selection", "options", "reason"),
    [
        (TABLE, Selection("y", ignore="site"), {}, "'score', row 1: '0.5' is none of the labels"),
        (TABLE, Selection("y"), {"scores": "site"}, "'north' is not a number"),
        (TABLE, Selection("y"), {"scores": "y"}, "may not hold the scores"),
        (TABLE, Selection("y", ["site"]), {"by": "site"}, "is the groups, so it may not"),
        (TABLE, Selection(), {}, "say which column holds the labels"),
        ({"y": [0, 1, 1], "a": [-1, 1, 1]}, Selection("y"), {}, "'-1' is none of the labels"),
        ({"y": [0, 1, 2], "a": [0, 1, None]}, Selection("y"), {}, "row 3: '' is a missing value"),
    ],
)
def test_refused_outcomes(table, selection, options, reason):
    with pytest.raises(InputError, match=reason):
        read_outcomes(table, selection, **options)


def test_a_record_of_outcomes_is_none_of_features():
    _, [check] = check_table(msgspec.structs.replace(RECORD, features=()), Options(data=TABLE))
    assert "where features are expected" in check.detail


def test_the_record_holds_for_a_table_with_its_columns_moved():
    read, checks = check_outcomes(RECORD, Options(data=dict(reversed(TABLE.items()))))
    assert checks[0].status == "holds"
    assert read.predictions.T.tolist() == [[0, 2, 2, 3], [1, 1, 1, 0]]


@pytest.mark.parametrize(
    ("cells", "fields", "reason"),
    [
        ({"b": ["dog", "dog", "eel", "cat"]}, {}, "the values differ"),
        ({"score": [0.5, 0.25, 1.0, 0.1]}, {}, "the values differ"),
        ({"site": ["north", None, "south", "south"]}, {}, "the values differ"),
        ({}, {"classes": ("dog", "cat", "eel", "fox")}, "the classes differ"),
        ({}, {"groups": ("(missing)", "south", "north")}, "the groups differ"),
        ({}, {"scores": None}, "the values differ"),
        ({}, {"by": "a"}, "are one column"),
        ({}, {"label": None}, "records no label"),
    ],
)
def test_another_table_or_a_forged_record_is_refuted(cells, fields, reason):
    record = msgspec.structs.replace(RECORD, **fields)
    read, [check] = check_outcomes(record, Options(data=TABLE | cells))
    assert (read, check.status) == (None, "refuted")
    assert reason in check.detail


@pytest.mark.parametrize("twins", [("a", "A"), ("1.1", "1.10"), ("01", "001")])
def test_two_spellings_among_many_classes_are_not_merged(twins):
    table = {"y": [*twins, "7", "8"], "m": [*twins[::-1], "7", "8"]}
    with pytest.raises(InputError, match="could be one class or two"):
        read_outcomes(table, Selection(label="y"))


@pytest.mark.parametrize("twins", [("Cat", "cat"), ("1", "1.0")])
def test_two_spellings_of_a_word_or_a_whole_number_are_one_class(twins):
    table = {"y": [*twins, "7", "8"], "m": [*twins[::-1], "7", "8"]}
    read = read_outcomes(table, Selection(label="y"))
    assert len(read.record.classes) == 3
    assert read.predictions[:, 0].tolist() == read.labels.tolist()
