"""However new rows are saved, they meet the classifier that was certified."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from oipac_verify import InputError, OneInclusionClassifier, TableFile, fit, predict, verify

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.integers(1, 10, (300, 2)) / 10, columns=["a", "b"])
Y = ((X.b >= 0.7) * 1).rename("y")
TOWNS = pd.DataFrame({"town": RANDOM.choice(["New York", "San Jose", "Los Angeles"], 300)})
EAST = (TOWNS.town == "New York") * 1


@pytest.fixture
def file(tmp_path):
    return tmp_path / "new.csv"


def labels(run, data, **options):
    return predict(run, data, **options).labels.tolist()


@pytest.mark.parametrize("rule", ["bagging", "gibbs"])
@pytest.mark.parametrize("cut", [0.3, 0.7])  # One is rounded up in 32 bits, and the other down.
def test_a_decimal_is_one_value_at_either_width(rule, cut, file):
    narrow, y = X[["b"]].astype("float32"), (X.b >= cut) * 1
    narrow.to_csv(file, index=False)
    for fitted in (X[["b"]], narrow):
        run = fit((fitted, y), hypotheses="thresholds", rule=rule)
        assert verify(run, data=(X[["b"]], y))
        for new in (X[["b"]], narrow, narrow.astype(float), file):
            assert labels(run, new) == y.tolist()
    model = OneInclusionClassifier("thresholds", rule).fit(X[["b"]], y)
    assert model.predict(narrow).tolist() == y.tolist()


def test_every_short_decimal_comes_back_from_32_bits():
    from oipac_verify.formats.tables.features import restore_decimals

    digits = [1, -1, 999_999, 100_001, *RANDOM.integers(1, 10**6, 300)]
    points = np.array([[float(f"{d}e-{e}") for d in digits] for e in range(22)])
    narrow, wide = points.astype(np.float32).astype(float), points.copy()
    restore_decimals(narrow)
    restore_decimals(wide)
    assert (narrow == points).all()
    assert (wide == points).all()


@pytest.mark.parametrize("step", ["D", "h"])
@pytest.mark.parametrize("start", [pd.Timestamp("2020-01-01"), pd.Timedelta(0)])
def test_a_date_or_a_duration_is_one_category_in_any_library(start, step, file):
    days = start + pd.to_timedelta(np.arange(90) % 3, step)
    table = pd.DataFrame({"day": days, "y": np.arange(90) % 3 % 2})
    run = fit(table)
    table.to_csv(file, index=False)
    for new in (
        file,
        table.assign(day=table.day.dt.as_unit("s")),
        pl.DataFrame(table.to_dict("list")),
    ):
        assert labels(run, new) == table.y.tolist()
        assert verify(run, data=new)


def test_categories_that_became_numbers_are_refused():
    table = pd.DataFrame(
        {"wait": pd.to_timedelta(np.arange(90) % 3, "D"), "y": np.arange(90) % 3 % 2}
    )
    run = fit(table)
    with pytest.raises(InputError, match="holds only numbers, but it was fitted with categories"):
        labels(run, table.assign(wait=table.wait.dt.days))
    assert len(labels(run, {"wait": ["7", "later", None]})) == 3


def test_an_index_or_a_label_is_never_matched_to_a_feature(file):
    nameless, label_first = fit((X.to_numpy(), Y)), fit(pd.concat([Y, X], axis=1), label="y")
    X.to_csv(file)
    assert labels(nameless, file) == Y.tolist()
    assert labels(nameless, pd.concat([1 - Y, X], axis=1)) == Y.tolist()
    assert labels(label_first, (X.to_numpy(), 1 - Y)) == Y.tolist()
    X[["b"]].to_csv(file)
    with pytest.raises(InputError, match="has 1 columns besides its label or index"):
        predict(nameless, file)


def test_a_named_column_does_not_stand_in_for_a_nameless_feature(file):
    pd.concat([X.rename(columns={"b": ""}), Y], axis=1).to_csv(file, index=False)
    run = fit(file)
    assert labels(run, file) == Y.tolist()
    with pytest.raises(InputError, match="has no column 'column 2'"):
        predict(run, {"a": [0.1], "weight": [0.9], "b": [0.1]})


@pytest.mark.parametrize("columns", [["b"], ["a", "b"]])
@pytest.mark.parametrize("writer", ["pandas", "no header", "polars"])
def test_a_row_of_gaps_gets_its_prediction(columns, writer, file):
    new = X[columns].copy()
    new.iloc[[0, 1, 7, 8, 298]] = np.nan
    run = fit((new, Y))
    if writer != "polars":
        new.to_csv(file, index=False, header=writer == "pandas")
    else:
        pl.DataFrame(new.to_dict("list")).fill_nan(None).write_csv(file)
    assert labels(run, file) == labels(run, new)


def test_gaps_at_the_end_of_a_short_batch(file):
    file.write_text('b\n0.9\n""\n')
    run = fit((X[["b"]], Y))
    assert labels(run, file) == labels(run, {"b": [0.9, None]})
    file.write_text("a\tb\n\t0.9\n\t0.1\n")
    assert labels(fit((X, Y)), file) == [1, 0]
    file.write_text(",\n,\n0.1,0.9\n")
    assert len(labels(fit((X, Y)), TableFile(file, skip=1))) == 2


def test_a_decimal_comma_is_not_taken_for_the_start_of_a_label(file):
    run = fit((X[["b"]], Y))
    file.write_text("0,9\n0,2\n")
    with pytest.raises(InputError, match="could separate columns or be part of a cell"):
        predict(run, file)
    assert labels(run, TableFile(file, separator="tab")) == [1, 0]
    file.write_text("0.9,1\n0.2,?\n")
    assert labels(run, file) == [1, 0]


def test_blank_lines_and_a_spreadsheets_last_rows_are_no_rows(file):
    file.write_text('a,b,note\n\n0.1,0.9,"one\n,,\ntwo"\n\n,,\n0.1,0.1,\n,,\n,,\n')
    run = fit((X, Y))
    assert labels(run, file) == labels(run, {"a": [0.1, None, 0.1], "b": [0.9, None, 0.1]})


def test_an_empty_column_of_a_short_batch_does_not_shift_the_others(file):
    run = fit((X, Y))
    file.write_text(",0.9\n")
    assert labels(run, file) == [1]
    file.write_text("0.1,0.9,\n")
    assert labels(run, file) == [1]
    file.write_text(",0.9,0\n")
    with pytest.raises(InputError, match="column 1 is empty, so it may hold missing values"):
        predict(run, file)


def test_a_first_row_is_not_dropped_or_added_on_a_guess(file):
    file.write_text("New York,\nSan Jose,0.1\nNew York,0.2\n")
    run = fit((TOWNS.assign(a=X.a), EAST))
    with pytest.raises(InputError, match="could be a title or a row with gaps"):
        predict(run, file)
    assert labels(run, TableFile(file, skip=0)) == [1, 0, 1]
    file.write_text("New York,a\nSan Jose,b\nSan Jose,b\n")
    words = fit((TOWNS.assign(kind="b").to_numpy(), EAST))
    with pytest.raises(InputError, match="could be column names or a row of data"):
        predict(words, file)
    assert labels(words, file, header=False) == [1, 0, 0]
    file.write_text("2019,2021\n0.1,0.9\n")
    years = fit((X.set_axis([2019, 2021], axis=1), Y))
    with pytest.raises(InputError, match="could be column names or a row of data"):
        predict(years, file)
    assert labels(years, file, header=True) == [1]


def test_one_column_of_categories_may_hold_spaces(file):
    run = fit((TOWNS, EAST))
    TOWNS.to_csv(file, index=False)
    assert labels(run, file) == EAST.tolist()
    TOWNS.to_csv(file, index=False, header=False)
    with pytest.raises(InputError, match="could separate columns or be part of a cell"):
        predict(run, file)
    assert labels(run, TableFile(file, separator=",")) == EAST.tolist()
