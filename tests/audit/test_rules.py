import itertools
import json
import random
from fractions import Fraction as F

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from oipac_verify import InputError, NotDeterministicError, audit_rule, compare_rules, verify
from tests.cube import definitions as literal

POINTS = np.array([[0.0], [1], [3], [7], [15]])


def nearest(points, labels, query):
    return labels[np.abs(points - query).sum(axis=1).argmin()]


def weights(found):
    rule = found.certificate.rule
    return [[F(x, rule.denominator) for x in row] for row in rule.numerators.tolist()]


def by_definition(rule, points):
    """The chance of an error at each point of each labeling."""
    n = len(points)
    labelings = np.array([[1 if v >> p & 1 else -1 for p in range(n)] for v in range(2**n)])
    return [
        [
            abs(rule(np.delete(points, p, 0), np.delete(y, p), points[p]) - y[p]) / F(2)
            for p in range(n)
        ]
        for y in labelings.tolist()
    ]


def test_one_rule_in_every_form_gives_one_result(cluster):
    def transductive(points, labels, p):
        assert np.flatnonzero(labels == 0).tolist() == [p]
        return nearest(np.delete(points, p, 0), np.delete(labels, p), points[p])

    expected = by_definition(lambda *a: int(nearest(*a)), POINTS)
    for found in (
        audit_rule(nearest, POINTS, "thresholds"),
        audit_rule(lambda *a: nearest(*a) > 0, POINTS, "thresholds"),
        audit_rule(lambda *a: int(nearest(*a) > 0), POINTS, "thresholds", answers="probability"),
        audit_rule(transductive, POINTS, "thresholds", transductive=True),
        audit_rule(KNeighborsClassifier(1), POINTS, "thresholds"),
        audit_rule(lambda x, y, q: y[abs(x - q).argmin()], POINTS, "thresholds", cluster=cluster),
        compare_rules(POINTS, "thresholds", rules=["nearest-neighbour"])["nearest-neighbour"],
    ):
        assert weights(found) == expected
    assert verify(found.certificate)


def test_erm_follows_its_definition():
    def erm(points, labels, query):
        # The trace lists thresholds from the highest down.
        cut = min([99, 15, 7, 3, 1, 0], key=lambda t: ((points[:, 0] >= t) != (labels > 0)).sum())
        return 1 if query[0] >= cut else -1

    found = compare_rules(POINTS, "thresholds", rules="erm")["erm"]
    assert weights(found) == by_definition(erm, POINTS)


def test_simple_fractions_stay_exact():
    found = audit_rule(lambda points, labels, query: labels.mean(), 4, "thresholds")
    assert weights(found) == by_definition(lambda x, y, q: F(int(y.sum()), 3), POINTS[:4])
    assert (found.worst.labels, found.worst.loss) == ("--++", F(8, 3))
    assert not any("rounded" in sentence for sentence in found.assumptions)


def test_probabilities_are_rounded_and_it_says_so():
    found = audit_rule(LogisticRegression(), 3, "thresholds", answers="probability")
    assert any("rounded" in sentence for sentence in found.assumptions)
    assert found.by_distance[0].loss > 0
    assert verify(found.certificate)


def test_a_rule_cannot_spoil_its_arguments():
    def vandal(points, labels, query):
        answer = nearest(points, labels, query)
        points[:], labels[:], query[:] = 0, 1, 0
        return answer

    spoiled, plain = (audit_rule(rule, POINTS, "thresholds") for rule in (vandal, nearest))
    assert weights(spoiled) == weights(plain)


def stateful():
    calls = itertools.count()
    return lambda *_: (-1) ** next(calls)


@pytest.mark.parametrize(
    "rule",
    [
        lambda *_, coin=random.Random(0): coin.choice([-1, 1]),  # noqa: B008
        stateful(),
        DummyClassifier(strategy="uniform"),
    ],
)
def test_a_rule_that_is_not_deterministic_is_caught(rule):
    with pytest.raises(NotDeterministicError, match="not deterministic") as caught:
        audit_rule(rule, 5, "thresholds")
    assert caught.value.labels.index("?") == caught.value.hidden
    assert sorted(caught.value.answers) == [-1, 1]


@pytest.mark.parametrize(
    ("rule", "points", "options", "reason"),
    [
        (lambda *a: int(nearest(*a) > 0), 4, {}, "never returns a negative"),
        (lambda *a: 2, 4, {}, "returned 2"),
        (lambda *a: "yes", 4, {}, "returned 'yes'"),
        (lambda *a: float("nan"), 4, {}, "returned nan"),
        (nearest, 4, {"answers": "probability"}, "from 0 to 1"),
        (lambda x, y, q: 1 // int(y.sum() - 3), 4, {}, r"labels \?\+\+\+: ZeroDivisionError"),
        (nearest, 19, {}, "past the limit"),
        (nearest, 4, {"answers": "odds"}, "choose 'score'"),
        (nearest, 4, {"b": -1}, "negative"),
        ("erm", 4, {}, "give a function"),
        (DummyClassifier(), 4, {"transductive": True}, "only a function"),
    ],
)
def test_a_rule_that_cannot_be_used_is_named(rule, points, options, reason):
    with pytest.raises(InputError, match=reason):
        audit_rule(rule, points, "thresholds", **options)


def test_a_stated_bound_is_decided_exactly():
    least = audit_rule(nearest, POINTS, "thresholds").bound
    a_squared, b = least.coefficients
    for gap, meets in ((0, True), (F(1, 10**30), False)):
        found = audit_rule(nearest, POINTS, "thresholds", a_squared=a_squared, b=b - gap)
        assert found.meets is meets
        assert verify(found.certificate).check("rule.bound").status == (
            "holds" if meets else "refuted"
        )


@pytest.mark.parametrize(("hypotheses", "n"), [("intervals", 7), ("stumps", 1)])
def test_the_verifier_agrees_with_the_comparison(oipac, tmp_path, hypotheses, n):
    finished = oipac("rules", "--class", hypotheses, "--points", n, "-o", tmp_path, "--json")
    rules = json.loads(finished.out)["rules"]
    assert list(rules) == [
        "erm",
        "nearest-neighbour",
        "paper-weights",
        "clipped",
        "gibbs",
        "optimal",
    ]
    for name, entry in rules.items():
        report = verify(tmp_path / f"{name}.npz")
        least = report.check("rule.least").values
        assert report
        assert (least["a_squared"], least["b"]) == (entry["a_squared"], entry["b"])
        assert least["worst"]["pattern"] == entry["worst"]["labels"]


@pytest.mark.parametrize(
    ("arguments", "code", "text"),
    [
        (["--points", 8, "--only", "erm", "--b", 1], 1, "REFUTED   erm: on "),
        (["--points", 8, "--only", "erm", "--b", 7202], 0, "VACUOUS"),
        (["--points", 8, "--only", "svm"], 2, "'svm' is unknown"),
        (["--points", 8, "-o", "one.json"], 2, "takes a folder"),
        ([], 2, "either a table or --points"),
    ],
)
def test_the_commands_exit_codes(oipac, arguments, code, text):
    finished = oipac("rules", "--class", "thresholds", *arguments)
    assert finished.code == code
    assert text in finished.out + finished.err


def test_the_clipped_weights_follow_their_formula_and_meet_their_bound():
    found = compare_rules(7, "intervals", rules=["paper-weights", "clipped"])
    trace = tuple(map(literal.vertex, found.certificate.trace))
    k = max(4, *(literal.width(trace, 7, D) ** 2 / D.bit_count() for D in range(1, 128)))
    paper, clipped = weights(found["paper-weights"]), weights(found["clipped"])
    for v, p in itertools.product(range(128), range(7)):
        s = min(literal.distance(trace, v), literal.distance(trace, v ^ 1 << p))
        gamma = (k / 2) ** 0.5 / ((k / 2) ** 0.5 + (s + k / 2) ** 0.5) / 2
        expected = min(1, max(0, (paper[v][p] - gamma) / (1 - 2 * gamma)))
        assert float(clipped[v][p]) == pytest.approx(expected, abs=1e-6)
    for labeling in found["clipped"].by_distance:
        assert labeling.loss <= labeling.best_errors + (2 * k * labeling.best_errors) ** 0.5 + 2 * k


def test_a_comparison_is_false_and_refuted_if_any_rule_breaks_the_bound(tmp_path):
    rules = ["optimal", "erm"]
    found = compare_rules(8, "thresholds", rules=rules, a_squared=1, b=1, output=tmp_path / "all")
    assert [bool(found), *map(bool, found.values())] == [False, True, False]
    assert verify(found).verdict == "refuted"
    assert [bool(verify(tmp_path / "all" / f"{name}.npz")) for name in rules] == [True, False]
    found.save(tmp_path / "one.json")
    assert verify(tmp_path / "one.json").verdict == "refuted"
    assert "<table" in found._repr_html_() and "your rule" in str(found["erm"])


def test_an_audit_saves_its_certificate(tmp_path):
    assert audit_rule(nearest, data=POINTS, hypotheses="thresholds", output=tmp_path / "c.json")
    assert verify(tmp_path / "c.json").check("rule.bound").status == "holds"
