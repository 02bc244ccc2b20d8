"""The trusted tables of functions and laws, entry by entry, against mpmath."""

import random
from fractions import Fraction
from itertools import product

import pytest
from flint import arb
from mpmath import mp

from oipac_verify.kernel.balls import Program, to_ball
from oipac_verify.kernel.calculus import derivative
from oipac_verify.kernel.functions import FUNCTIONS, comparisons_at, term_at
from oipac_verify.kernel.laws import LAWS
from oipac_verify.kernel.normal import Normaliser
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.syntax import parse_comparisons, parse_term
from oipac_verify.kernel.terms import BINDERS, Comparison, apply, number, variable
from tests.kernel import oracle

PLACES = "0 1 -1 1/2 2 -2 3 -3/2 1/1000 -1/3 9/10 8/5 -5 31/10 7"
EDGES = list(map(Fraction, PLACES.split()))
A, B = variable("a"), variable("b")


def points(names, most=120):
    every = [dict(zip(names, p, strict=True)) for p in product(EDGES, repeat=len(names))]
    return every if len(every) <= most else random.Random(0).sample(every, most)


def call(name):
    return apply(name, *(A, B)[: FUNCTIONS[name].arity])


def is_defined(term, point):
    return oracle.truth(Comparison(term, "==", number(0)), point) != "undefined"


def closed(point):
    return {name: number(value) for name, value in point.items()}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_domain_and_enclosure(name):
    term = call(name)
    for point in points(sorted(term.variables)):
        found = truth(Comparison(term.substitute(closed(point)), ">", number(-(10**40))))
        assert found == ("true" if is_defined(term, point) else "undefined"), point
        for radius in (0, 0.01) if found == "true" else ():
            (ball,) = Program([term])({k: to_ball(v) + arb(0, radius) for k, v in point.items()})
            expected = arb(mp.nstr(mp.mpf(1) * oracle.value(term, point), 30))
            assert not ball.is_finite() or ball.overlaps(expected + arb(0, 1e-13) * abs(expected))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_what_z3_is_told(name):
    function, term = FUNCTIONS[name], call(name)
    facts = [item for text in function.facts for item in comparisons_at(text, *term.args)]
    for point in points(sorted(term.variables)):
        if is_defined(term, point):
            assert {oracle.truth(item, point) for item in facts} <= {"true", "murky"}, point
    for point, item in product(points("ab", 225), comparisons_at(function.order, A, B)):
        assert oracle.truth(item, point) != "false", point


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if FUNCTIONS[name].slope])
def test_slopes(name):
    term, step = call(name), Fraction(1, 10**20)
    last = term.args[-1].name
    smooth = comparisons_at(FUNCTIONS[name].smooth, *term.args)
    for point in points(sorted(term.variables), 40):
        if is_defined(term, point) and all(oracle.truth(c, point) == "true" for c in smooth):
            up, down = (oracle.value(term, {**point, last: point[last] + s}) for s in (step, -step))
            slope = oracle.value(derivative(term, last), point)
            assert mp.almosteq((up - down) * 10**20 / 2, slope, 1e-12, 1e-40), point


@pytest.mark.parametrize("name", FUNCTIONS)
def test_known_values_and_symmetry(name):
    function = FUNCTIONS[name]
    pairs = [(apply(name, term_at(place)), term_at(value)) for place, value in function.values]
    if function.centre is not None:
        pairs.append((call(name) + apply(name, -A), number(2 * function.centre)))
    for left, right in pairs:
        assert abs(oracle.value(left - right, {"a": Fraction(1, 3)})) < 1e-100


@pytest.mark.parametrize("name", LAWS)
def test_laws(name):
    law, values = LAWS[name], [variable(letter) for letter in "abc"]
    assumed, shown = (comparisons_at(text, *values) for text in (law.assume, law.show))
    given = term_at(law.given, *values)
    names = sorted(given.variables.union(*(item.variables for item in shown)))
    usable = [
        point
        for point in points(names, 300)
        if is_defined(given, point) and all(oracle.truth(c, point) == "true" for c in assumed)
    ]
    assert usable
    for item in shown:
        if item.left.op in BINDERS and item.left.args[1].op == "oo":
            for point in [p for p in usable if all(v in (1, 2, 3) for v in p.values())][:3]:
                assert mp.almosteq(
                    oracle.estimate(item.left, point), oracle.value(item.right, point), 1e-9
                )
        else:
            assert {oracle.truth(item, point) for point in usable} <= {"true", "murky"}


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        ("sin(a + b)", "sin(a)*cos(b) + cos(a)*sin(b)", True),
        ("cos(2*a)", "1 - 2*sin(a)^2", True),
        ("sin(pi/2 - a)", "cos(a)", True),
        ("cos(-5*pi/12)", "(sqrt(6) - sqrt(2))/4", True),
        ("tan(atan(a)) + sin(asin(b))", "a + b", True),
        ("gamma(a + 2)", "a*(a + 1)*gamma(a)", True),
        ("gamma(-1/2) + gamma(5/2)", "-5*sqrt(pi)/4", True),
        ("digamma(a + 1) - digamma(a)", "1/a", True),
        ("erf(-a) + cosh(b)^2", "sinh(b)^2 + 1 - erf(a)", True),
        ("sum(a*i, i, 1, b)", "sum(a*j, j, 1, b)", True),
        ("asin(sin(a))", "a", False),
        ("cos(a/2)", "sqrt((1 + cos(a))/2)", False),
        ("sum(a*i, i, 1, b)", "integral(a*i, i, 1, b)", False),
    ],
)
def test_the_normal_form_knows_only_true_laws(left, right, same):
    assert (Normaliser().forms([parse_term(f"{left} - ({right})")])[0].constant == 0) == same


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(1/i, i, 1, 100) > 5", "true"),
        ("sum(1/i, i, 3, 1) == 0 and prod(i, i, 3, 1) == 1", "true"),
        ("sum(1/i, i, -1, 1) == 0", "undefined"),
        ("sum(i, i, 1, 5/2) > 0", "undefined"),
        ("1 > 0 or log(0) > 0", "undefined"),
        ("kl(0, 1/2) == log(2) and xlogx(0) == 0 and binomial(2, 5) == 0", "true"),
        ("lambertw(-1/e) == -1 and sin(pi) == 0", "true"),
        ("sum(1/i, i, 1, oo) > 0", "unknown"),
        ("integral(1/t, t, -1, 1) == 0", "unknown"),
    ],
)
def test_closed_formulas(text, expected):
    assert {truth(item) for item in parse_comparisons(text)} == {expected}


@pytest.mark.parametrize(
    "text",
    [
        "integral(exp(-t^2), t, 0, pi)",
        "integral(sqrt(t)*atan(t), t, 2, 0)",
        "integral(abs(t - 1/3)*t^2, t, -1, 1/3)",
        "integral(2^t*log(t), t, 1, 3)",
    ],
)
def test_integrals_are_enclosed(text):
    (ball,) = Program([parse_term(text)])({})
    assert abs(ball - float(oracle.estimate(parse_term(text), {}))) < 1e-10
