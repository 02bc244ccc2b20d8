"""No way of saving a table draws a new split, new bags or new trees."""

from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest

from oipac_verify import fit, predict, verify
from oipac_verify.specification.arrangement import arrange
from oipac_verify.specification.bagging import bag_of
from oipac_verify.specification.split import blocks, shuffle
from tests.cube.documents import plain
from tests.runs import literal, literal_arrangement

STORED = Path(__file__).parents[1] / "stored"
RNG = np.random.default_rng(0)
SIZE, WEIGHT = RNG.integers(-20, 20, (2, 150)).astype(float)
WEIGHT[RNG.random(150) < 0.1] = np.nan
COLOUR, FLAG, SIGN = RNG.integers(5, size=150), RNG.integers(2, size=150), RNG.integers(2, size=150)
TABLE = {
    "size": SIZE,
    "weight": WEIGHT,
    "colour": np.array(["red", "blue", "green", "grey", ""])[COLOUR],
    "flag": FLAG,
    "y": np.array(["no", "yes"])[SIGN],
}
ORDER = RNG.permutation(150)
SAME_TABLES = {
    "columns moved": {name: TABLE[name] for name in ("flag", "colour", "size", "weight", "y")},
    "columns renamed": dict(zip("zyxwv", TABLE.values(), strict=True)),
    "categories respelled": TABLE | {"colour": np.array(["a", "z", "", "b", "none given"])[COLOUR]},
    "labels respelled": TABLE | {"y": np.array(["well", "ill"])[SIGN]},
    "other units": TABLE | {"size": np.exp(SIZE / 7), "weight": 1.8 * WEIGHT + 32},
    "other directions": TABLE | {"size": 2020 - SIZE, "weight": -WEIGHT, "flag": 1 - FLAG},
    "negative zero": TABLE | {"size": np.where(SIZE == 0, -0.0, SIZE)},
    "a flag in words": TABLE | {"flag": np.array(["up", "down"])[FLAG]},
}


@pytest.mark.parametrize("name", ["stumps", "trees"])
@pytest.mark.parametrize("change", SAME_TABLES)
def test_the_same_table_gives_the_same_votes_and_bound(name, change):
    table = {key: cells[ORDER] for key, cells in SAME_TABLES[change].items()}
    first, second = (fit(data, hypotheses=name, bags=16) for data in (TABLE, table))
    sign = -1 if change == "labels respelled" else 1
    assert (sign * predict(second, table).scores == predict(first, TABLE).scores[ORDER]).all()
    assert (second.risk_bound, second.ties) == (first.risk_bound, 1)


@pytest.mark.parametrize(
    ("name", "rule"),
    [*product(["stumps", "intervals", "finite"], ["bagging", "gibbs", "cube"]), ("trees", None)],
)
def test_a_reordered_table_gives_and_verifies_the_same_run(name, rule):
    points, labels = literal.sample(name, 13, 3)
    run, order = fit((points, labels), hypotheses=name, rule=rule), ORDER[ORDER < 13]
    moved = points[order], labels[order]
    assert plain(fit(moved, hypotheses=name, rule=rule).certificate) == plain(run.certificate)
    assert verify(run, data=moved).check("risk").values["risk_bound"] >= run.risk_bound


@pytest.mark.parametrize("rule", ["bagging", "gibbs"])
def test_coin_flips_ordered_to_suit_the_split_prove_nothing(rule):
    points, labels = RNG.random((600, 2)), np.arange(600) % 2
    for order in (shuffle(600, 0), arrange(points, 2 * labels - 1, None, 0).rows):
        validating = order[blocks(600)[1]]
        places = np.append(validating, np.setdiff1d(order, validating)).argsort()
        data = points[labels.argsort()][places], np.sort(labels)[places]
        assert not data[1][validating].any()
        assert (
            verify(fit(data, rule=rule), data=data, seed=0).check("risk").values["risk_bound"] > 0.5
        )


def test_a_run_of_version_1_has_a_bound_only_with_the_auditors_seed():
    for seed in (None, 0):
        report = verify(STORED / "run-gibbs.json", data=STORED / "run.csv", seed=seed)
        risk = report.check("risk")
        assert report and risk.status == "note" and "fit again" in risk.detail
        assert "risk_bound" not in risk.values
        assert not {"(2)", "excess"} & {check.name for check in report.checks}
    report = verify(STORED / "run-seeded.json", data=STORED / "run.csv", seed=7)
    assert report.check("risk").status == "holds" and "you picked the seed" in report.assumptions[2]


def test_the_arrangement_is_the_manuals():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        n, values = (300, 10**6) if not seed else rng.integers(1, (14, 6)).tolist()
        points, labels = rng.integers(values, size=(n, 3)) + 0.0, rng.choice([-1, 1], n)
        points[rng.random((n, 3)) < 0.1 * (seed % 3)] = np.nan
        texts = [False, False, bool(seed)]
        found = arrange(points, labels, tuple(() if text else None for text in texts), seed)
        key, rows, views, sign = literal_arrangement.arrange_array(points, labels, seed, texts)
        assert (found.key, found.sign) == (key, sign)
        assert np.array_equal(points[found.rows], points[rows], equal_nan=True)
        for view, (feature, drawn) in zip(found.views, views, strict=True):
            assert view.feature == feature
            if texts[feature]:
                assert view.categories.tolist() == [-1 if x is None else x for x in drawn]
            elif None not in drawn:
                assert view.sign == (-1 if drawn[0] > drawn[-1] else 1)
        for exact in (True, False):
            assert bag_of(key, 5, n, exact=exact).tolist() == literal_arrangement.bag(
                key, 5, n, exact
            )


def test_the_ties_bound_the_splits_that_renaming_can_reach():
    reached = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        points, labels = rng.integers(3, size=(4, 2)), rng.choice([-1, 1], 4)
        keys = {
            arrange(
                np.c_[np.take(a, points[:, 0]), np.take(b, points[:, 1])][:, ::step] + 0.0,
                sign * labels,
                ((), ()),
                0,
            ).key
            for a, b, step, sign in product(
                permutations(range(3)), [(0, 1, 2), (2, 0, 1), (1, 0, 2)], (1, -1), (1, -1)
            )
            if step == sign or seed < 8
        }
        assert len(keys) <= arrange(points + 0.0, labels, ((), ()), 0).ties
        reached.append(len(keys))
    assert max(reached) > 1


def test_twins_cost_nothing():
    points = np.c_[SIZE, SIZE, np.zeros(150), np.ones(150), np.arange(150) // 2]
    assert arrange(points, 2 * SIGN - 1, (None,) * 4 + ((),), 0).ties == 1
    assert arrange(np.arange(151.0)[:, None] // 2, np.arange(151) % 2 * 2 - 1, ((),), 0).ties == 1


def test_a_table_too_symmetric_to_pay_for_needs_the_auditors_seed():
    names = [f"n{i // 2}" for i in range(600)]
    table = {"a": names, "b": names[::-1], "y": np.arange(600) % 2}
    run = fit(table, bags=2)
    assert run.ties is None and run.risk_bound == 1 and "no bound" in str(run)
    assert "risk_bound" not in verify(run, data=table).check("risk").values
    assert verify(fit(table, bags=2, seed=9), data=table, seed=9).check("risk").status == "holds"


def test_row_numbers_are_a_feature_only_if_the_auditor_says_so():
    table = {"row": range(1, 151), "size": SIZE, "y": np.sort(SIGN)}
    assert fit(table).risk_bound > 0.4
    run = fit(table, features=["row", "size"])
    report = verify(run, data=table)
    assert run.validation_errors < 3 and report.check("identifiers").status == "undecided"
    assert report.check("risk").status == "note" and verify(run, data=table, features="1-2")


def test_the_order_of_a_hypothesis_and_its_negation_is_no_choice():
    points = np.c_[FLAG, 1 - FLAG, 0 * FLAG, 0 * FLAG + 1][:12]
    runs = [
        fit((points[:, order], SIGN[:12]), hypotheses="finite") for order in permutations(range(4))
    ]
    assert len({run.tally.tobytes() for run in runs}) == 1


def test_a_stored_model_names_no_category_that_one_row_holds():
    names = [f"person {i}" if i % 3 else "nobody" for i in range(150)]
    run = fit({"name": names, "size": SIZE, "y": SIGN}, hypotheses="trees")
    assert run.levels == (("nobody",), None)
