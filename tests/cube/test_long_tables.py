"""One labeling of a long table: its weights by definition, its bounds, and each way to fail."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
import z3

from oipac_verify import InputError, certify, explain, verify
from oipac_verify.classes import resolve, trace_of
from oipac_verify.formats.tables import read_sample
from oipac_verify.learner.pac.erm import exact_erms
from oipac_verify.specification.halves import Halves
from tests.cube.documents import failures, plain


def noisy(n, features=1, flipped=0.1, values=1000):
    rng = np.random.default_rng(n)
    x = rng.integers(values, size=(n, features)).astype(float)
    return x, np.where((x[:, 0] >= values // 2) ^ (rng.random(n) < flipped), 1, -1)


DATA = noisy(60)


@pytest.fixture
def document():
    return plain(certify(DATA, hypotheses="thresholds"))


class Rays:
    name = "rays"

    def trace(self, points):
        return [points[:, 0] >= t for t in [*points[:, 0], math.inf]]

    def vc_bound(self, n_features):
        return 1

    def erm(self, points, labels):
        return min([*points[:, 0], 1e9], key=lambda t: ((points[:, 0] >= t) != (labels > 0)).sum())

    def predict(self, parameters, points):
        return points[:, 0] >= parameters[0]


@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("thresholds", 1),
        ("intervals", 1),
        ("intervals:2", 1),
        ("stumps", 3),
        ("finite", 5),
        (Rays(), 1),
    ],
)
def test_the_weights_are_the_out_of_bag_errors_of_true_minimizers(name, features):
    x, y = noisy(30, features, flipped=0.3, values=12)
    x = np.where(x >= 6, 1, -1) if name == "finite" else x
    result = certify((x, y), hypotheses=name, bags=8)
    assert result and verify(result, data=(x, y), hypotheses=name, bags=8)
    halves = Halves(resolve(name), read_sample((x, y), predictions=name == "finite"), 0, exact_erms)
    bags = halves.bags(range(4))
    errs = halves.says_plus(result.certificate.voters or halves.voters(bags)) != halves.positive
    possible = trace_of(name, halves.points) != halves.positive
    assert (bags[0::2] != bags[1::2]).all()
    for bag, own in zip(bags, errs, strict=True):
        assert own[bag].sum() == possible[:, bag].sum(axis=1).min()
    assert result.certificate.best_errors == possible.sum(axis=1).min()
    assert (result.certificate.weights == (errs & ~bags).sum(axis=0)).all()


def test_flipping_a_label_with_the_bags_fixed_gives_the_opposite_weight(document):
    halves = Halves(resolve("thresholds"), read_sample(DATA), 0, exact_erms)
    bags = halves.bags(range(64))
    for p in [0, *np.flatnonzero(np.array(document["weights"]) % 64)[:3]]:
        halves.training.labels[p] *= -1
        errs = halves.says_plus(halves.voters(bags))[:, p] == halves.positive[p]
        assert (errs & ~bags[:, p]).sum() == document["opposite"][p]
        halves.training.labels[p] *= -1


def test_the_loss_and_both_bounds_follow_their_formulas():
    data = noisy(40_000)
    result = certify(data, hypotheses="thresholds")
    report, rho = verify(result, data=data), result.certificate.best_errors
    w = result.certificate.weights / 64
    gammas = (math.sqrt(2) / (math.sqrt(2) + math.sqrt(s + 2)) / 2 for s in (rho, rho - 1))
    loss = np.max([((w - g) / (1 - 2 * g)).clip(0, 1) for g in gammas], axis=0).sum()
    for name, bound in (("11", 120 * rho**0.5 + 7202), ("sharper", (8 * rho) ** 0.5 + 8)):
        check = report.check(name)
        assert check.status == "holds" and not check.vacuous and "z3" in check.engine
        assert 0 <= float(check.values["left"]) - loss + 1e-9 < 1e-3
        assert 0 <= float(check.values["right"]) - rho - bound + 1e-9 < 1e-2
    assert report and "not all labelings" in " ".join(str(report).split())
    assert len(str(report).splitlines()) <= 24


def test_no_order_of_rows_or_columns_redraws_the_bags():
    x, y = noisy(200, 3, values=5)
    first, order = certify((x, y), hypotheses="stumps"), np.random.default_rng(0).permutation(200)
    assert verify(first, data=(x[order], y[order]))
    for data in ((x[order], y[order]), (x[:, ::-1], y), (3 * x, -y)):
        other = certify(data, hypotheses="stumps")
        assert np.array_equal(other.certificate.weights, first.certificate.weights)


def test_stumps_take_categories_and_gaps():
    x, y = noisy(60, values=6)
    colours = ["red" if sign > 0 else "blue" if i % 2 else "green" for i, sign in enumerate(y)]
    table = {"x": [None, *x[1:, 0].tolist()], "colour": colours, "y": y.tolist()}
    result = certify(table, hypotheses="stumps", label="y")
    report = verify(result, data={name: cells[::-1] for name, cells in table.items()})
    assert report and result.certificate.best_errors == 0 and report.facts["d"] == 5


def test_a_symmetric_table_is_noted():
    data = np.arange(30) ** 2, np.arange(30) % 2
    report = verify(certify(data, hypotheses="thresholds"), data=data)
    assert report and "redraw the bags" in report.check("symmetry").detail


@pytest.mark.parametrize(("name", "value"), [("seed", 3), ("bags", 64)])
def test_a_choice_that_the_auditor_did_not_make_is_no_pass(name, value):
    result = certify(DATA, hypotheses="thresholds", **{name: value})
    unpinned, other = verify(result, data=DATA), verify(result, data=DATA, **{name: 2})
    assert (unpinned.verdict, failures(unpinned)) == ("undecided", [name])
    assert (other.verdict, failures(other)) == ("refuted", [name])
    assert "loss is at most" not in str(unpinned) and verify(result, data=DATA, **{name: value})


def test_without_the_table_nothing_is_shown_to_hold(document):
    report = verify(document)
    assert failures(report) == ["data"] and "  holds " not in str(report)
    assert "has not confirmed" in str(explain(document))


def lighter(document):
    p = document["weights"].index(64)
    document["weights"][p], document["opposite"][p] = 63, 1


@pytest.mark.parametrize(
    ("change", "reasons"),
    [
        (lighter, ["weights"]),
        (lambda d: d["opposite"].__setitem__(d["opposite"].index(64), 0), ["weights", "weights.5"]),
        (lambda d: d.update(best_errors=d["best_errors"] + 1), ["best_errors"]),
        (lambda d: d["voters"]["values"].__setitem__(0, 0.5), ["voters"]),
        (lambda d: [d[key].pop() for key in ("weights", "opposite")], ["rows"]),
        (lambda d: d["table"].update(digest="0" * 64), ["table"]),
    ],
)
def test_forgeries(document, change, reasons):
    change(document)
    report = verify(document, data=DATA)
    assert report.verdict == "refuted" and failures(report) == reasons
    assert report.check(reasons[0]).witness and "Where it fails" in str(
        explain(document, data=DATA)
    )


@pytest.mark.parametrize(
    ("heavy", "broken"),
    [
        (4, []),
        (5, ["weights.6"]),
        (8, ["weights.6"]),
        (9, ["weights.6", "sharper"]),
        (7202, ["weights.6", "sharper"]),
        (7203, ["weights.6", "11", "sharper"]),
    ],
)
def test_each_bound_turns_on_one_row(document, heavy, broken, tmp_path):
    """With ρ = 0 and K = 4, the three bounds on m rows of weight 1 are 2√m, 8 and 7202."""
    weights = np.where(np.arange(8000) < heavy, 64, 0)
    document |= {"weights": weights, "opposite": 64 - weights, "best_errors": 0}
    assert failures(verify(document, smt2=tmp_path)) == ["data", *broken]
    for name in ("weights.6", "11", "sharper"):
        solver = z3.Solver()
        solver.from_file(str(tmp_path / f"{name}.smt2"))
        assert solver.check() == (z3.sat if name in broken else z3.unsat)


def test_a_loss_that_hangs_on_the_unknown_s_is_undecided(document):
    """At ρ = 1 the bound is 11.8. Weights of 1/4 clip to 0 if s = 0, and to 0.046 if s = 1."""
    weights = np.full(300, 16)
    document |= {"weights": weights, "opposite": 64 - weights, "best_errors": 1}
    assert verify(document).check("sharper").status == "undecided"


def test_too_few_bags_can_break_6_and_then_the_result_is_false():
    data = noisy(400, flipped=0.5)
    results = (certify(data, hypotheses="thresholds", bags=2, seed=seed) for seed in range(200))
    result = next(result for result in results if not result)
    assert result.exit_code == 1 and "too few bags" in str(result)
    report = verify(result, data=data, bags=2, seed=result.certificate.seed)
    assert failures(report)[0] == "weights.6"
    assert Fraction(report.check("weights.6").values["needed_K"]) > 4


def test_an_unknown_from_z3_or_a_time_out_is_undecided(document, monkeypatch):
    assert verify(document, data=DATA, timeout=1e-9).check("voters").status == "undecided"
    monkeypatch.setattr(
        "oipac_verify.verifier.local.inequalities.is_unsatisfiable", lambda *_, **__: False
    )
    assert failures(verify(document, data=DATA)) == ["weights.6", "11", "sharper"]


def test_the_class_is_the_auditors(document):
    assert failures(verify(document, data=DATA, hypotheses="stumps")) == ["class"]
    assert (
        verify(certify(DATA, hypotheses=Rays(), bags=2), data=DATA).check("class").status
        == "undecided"
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"bags": 127}, "an even number"),
        ({"bags": 130}, "128 voters for 130 bags"),
        ({"seed": -1}, "the seed is -1"),
        ({"weights": [65] * 60}, "from 0 to 64"),
        ({"opposite": [0]}, "one count for each row"),
        ({"best_errors": 61}, "more than the number of rows"),
        ({"voters": None}, "voters are stored"),
        ({"hypotheses": "rectangles"}, "needs an exact ERM"),
    ],
)
def test_malformed_certificates(document, change, reason):
    report = verify(document | change, data=DATA)
    assert report.verdict == "malformed" and reason in report.checks[0].detail


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (DATA, {"hypotheses": "rectangles"}, "needs a class with an exact ERM"),
        (DATA, {"b": 1}, "are for cubes"),
        (DATA, {"bags": 3}, "an even number"),
        (DATA, {"rows": "1-8", "bags": 4}, "for over 22 labeled rows"),
        (DATA[0], {}, "give `label`"),
    ],
)
def test_unusable_requests(data, options, reason):
    with pytest.raises(InputError, match=reason):
        certify(data, **{"hypotheses": "thresholds"} | options)


def test_the_commands(oipac, tmp_path, cluster):
    table, path = tmp_path / "long.csv", tmp_path / "local.npz"
    rows = (f"{i},{x:g},{y}" for i, ((x,), y) in enumerate(zip(*DATA, strict=True), 1))
    table.write_text("\n".join(["id,x,y", *rows]))
    make = "certify", table, "--class", "thresholds", "--label", "y", "-o", path, "--bags", 32
    made = json.loads(oipac(*make, "--json", "--cluster", cluster).out)
    assert (made["kind"], made["rows"], made["K"]) == ("local", 60, "4")
    assert oipac("verify", path, "--data", table).code == 3
    assert oipac("verify", path, "--data", table, "--bags", 32).code == 0
    page = tmp_path / "local.html"
    assert oipac("explain", path, "--data", table, "--bags", 32, "-o", page).code == 0
    assert "No set of rows is too heavy" in page.read_text("utf-8")
