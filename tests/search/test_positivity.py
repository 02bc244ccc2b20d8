"""Each search for a certificate of positivity, on a claim that needs it. Model-labelled."""

import json
import random
import subprocess
import sys
from fractions import Fraction
from itertools import count

import pytest

from campaigns.positive_claims import cyclic_twins
from oipac_verify.errors import UndecidedError
from oipac_verify.kernel import evidence
from oipac_verify.kernel.check import check, obligations
from oipac_verify.kernel.points import truth
from oipac_verify.kernel.terms import number
from oipac_verify.prover.attempt import attempt
from oipac_verify.prover.search import inquire, search
from oipac_verify.prover.search.goals import Goal
from oipac_verify.prover.search.positivity.approximants import approximant
from oipac_verify.prover.search.positivity.certifier import Certifier
from oipac_verify.prover.search.positivity.problems import Effort
from oipac_verify.prover.search.positivity.products import products
from oipac_verify.prover.search.prover import Prover
from oipac_verify.runtime.deadline import Deadline
from oipac_verify.runtime.settings import working_precision
from tests.search.test_search import PATIENCE, decide, read

ABC = "a > 0; b > 0; c > 0"
# With each claim, a piece of text that shows which method proved it.
CERTIFIED = {
    "cells": (f"{ABC} |- (a + b + c)^3 >= 27/4*(a^2*b + b^2*c + c^2*a + a*b*c)", "ordering"),
    "symmetry": (f"{ABC} |- a/(b + c) + b/(c + a) + c/(a + b) >= 3/2", "symmetry"),
    "triangle": (
        "a + b > c; b + c > a; c + a > b |- a^2*b*(a - b) + b^2*c*(b - c) + c^2*a*(c - a) >= 0",
        "symmetry",
    ),
    "homogenization": (
        f"{ABC}; a*b*c == 1 |- 1/(a^3*(b + c)) + 1/(b^3*(c + a)) + 1/(c^3*(a + b)) >= 3/2",
        "homogenization",
    ),
    "a bound that is worst when tight": (
        f"{ABC}; a^2 + b^2 + c^2 >= 3 |- a^3/b + b^3/c + c^3/a >= 3",
        "homogenization",
    ),
    "squares": ("|- (a^2 + b^2 + c^2)*(x^2 + y^2 + z^2) >= (a*x + b*y + c*z)^2", "gram"),
    "irrational zeros": ("|- (a^2 + b^2 + c^2)^2 >= 3*(a^3*b + b^3*c + c^3*a)", "symmetries"),
    "zeros on no simple line": (
        "|- 512*((a - b)*(b - c)*(c - a)*(a + b + c))^2 <= 81*(a^2 + b^2 + c^2)^4",
        "gram",
    ),
    "not a sum of squares": ("|- x^4*y^2 + x^2*y^4 + z^6 >= 3*x^2*y^2*z^2", "multipliers"),
    "two equations": ("a + b + c == 6; a*b + b*c + c*a == 9 |- a*b*c <= 4", "gram"),
    "strict": ("|- x^4 + y^4 + z^4 + 2 > 4*x*y*z", "gram"),
    "holder": (
        f"{ABC} |- a/sqrt(a^2 + 15*b*c) + b/sqrt(b^2 + 15*c*a) + c/sqrt(c^2 + 15*a*b) >= 3/4",
        "holder",
    ),
    "cauchy-schwarz": (
        f"{ABC}; d > 0 |- sqrt(a + b) + sqrt(b + c) + sqrt(c + d) + sqrt(d + a)"
        " <= sqrt(8*(a + b + c + d))",
        "cauchy-schwarz",
    ),
    "root bounds": (
        f"{ABC} |- a/sqrt(a + b) + b/sqrt(b + c) + c/sqrt(c + a) <= 5/4*sqrt(a + b + c)",
        "root bounds",
    ),
    "lower root bounds": (
        f"{ABC} |- sqrt(a^2 + 3*b^2) + sqrt(b^2 + 3*c^2) + sqrt(c^2 + 3*a^2) >= 2*(a + b + c)",
        "root bounds",
    ),
    "tangent line": (
        f"{ABC}; d > 0; f > 0; a + b + c + d + f == 5 |- "
        + " + ".join(f"1/(1 + {x}^2)" for x in "abcdf")
        + " >= 5/2",
        "tangent line",
    ),
    "am-gm": (
        f"{ABC}; d > 0; f > 0; g > 0 |- a^11 + 2*b^11 + 3*c^11 + d^11 + 3*f^11 + g^11"
        " >= 11*a*b^2*c^3*d*f^3*g",
        "am-gm",
    ),
}
SEARCHED = {
    "mean of logs": "0 < p; 0 < q; 0 < r; p + q + r == 1; x > 0; y > 0; z > 0 |- "
    "p*log(x) + q*log(y) + r*log(z) <= log(p*x + q*y + r*z)",
    "unsolvable constraint": f"{ABC}; exp(a) + exp(b) + exp(c) == 3*e |- a + b + c <= 3",
    "one summand at a time": "x > 0; y > 0 |- (1 + 1/x)^x*(1 + 2/y)^y < exp(3)",
    "named subterms": "x > 0; 0 < y < 1 |- x^130*y^140 <= x^130 + y^140",
    "an identity among the hypotheses": "x > 1; y > 1; log(x*y) == log(x) + log(y) |- "
    "log(x) >= 2*(x - 1)/(x + 1)",
    "a hard hypothesis that only gives a sign": "h >= 1; u >= 1; x >= u*(h + exp(1/h))*log(2 + h)"
    " |- x >= 2*h*u*log(x/(h*u))",
    "a true extra bound": "x > 0; exp(x^2) >= 1 + x^2; log(1 + x) <= x |- (1 + 1/x)^x < e",
}


def certified(statement):
    """Evidence from the certifier alone, with z3 only for small premises."""
    deadline = Deadline(PATIENCE)
    prover = Prover(deadline)
    certifier = Certifier(prover.proofs, prover.closes)
    order = tuple(range(len(statement.assumptions)))
    *conditions, goal = obligations(statement, order)
    with working_precision(320):
        assert all(map(prover.closes, conditions))
        assert any(certifier.prove(goal, Effort(level, deadline)) for level in range(3))
    proofs = tuple(prover.proofs[sequent] for sequent in (*conditions, goal))
    return json.dumps(evidence.encode(evidence.Proved(order, None, proofs)))


@pytest.mark.parametrize("name", CERTIFIED)
def test_each_method_gives_a_proof_that_the_kernel_accepts(name):
    claim, mark = CERTIFIED[name]
    text = certified(read(claim))
    judgement = check(read(claim), json.loads(text), PATIENCE)
    assert judgement.verdict == "proved", judgement.reason
    assert f'"{mark}"' in text


@pytest.mark.parametrize("name", SEARCHED)
def test_tactics_beyond_algebra(name):
    assert decide(read(SEARCHED[name])).verdict == "proved"


def test_bounds_on_atoms_are_multiplied():
    statement = read("exp(x) >= 2; y^y >= 3; y > 0; 0 < log(z) <= 5 |- exp(x)*y^y/log(z) > 1")
    with working_precision(320):
        goal = obligations(statement, [0, 2, 1, 3, 4])[-1]
        (plan,) = products(Goal(goal))
    used = {fact for summand in plan.step.summands for fact in summand.facts}
    assert used >= {statement.assumptions[index] for index in (0, 1, 4)}


@pytest.mark.parametrize("is_upper", [True, False])
@pytest.mark.parametrize("exponent", [Fraction(1, 2), Fraction(1, 3), Fraction(3, 4)])
def test_an_approximant_is_a_bound_that_touches_at_its_nodes(exponent, is_upper):
    nodes = (Fraction(1, 2), Fraction(3))
    bound = approximant(exponent, nodes, is_upper=is_upper)
    for root in (*nodes, Fraction(1, 50), Fraction(1), Fraction(40)):
        lemma = bound.lemma(number(root**exponent.denominator))
        claim = lemma.show.substitute(lemma.values)
        assert truth(claim) == "true"
        assert (claim.right.rational == root**exponent.numerator) == (root in nodes)


@pytest.mark.parametrize("seed", [2, 3, 5, 7])
def test_a_certificate_does_not_carry_over_to_a_false_twin(seed):
    true, false = cyclic_twins(random.Random(seed))
    found = search(true, PATIENCE)
    assert check(true, found, PATIENCE).verdict == "proved"
    assert check(false, found, PATIENCE).verdict == "unknown"


def test_a_plain_sign_needs_no_z3():
    judgement = decide(read("x >= 1; y > 0 |- x^3/(x + y) + sqrt(y) > x/(x + y)"))
    assert (judgement.verdict, judgement.obligations) == ("proved", ())


def test_an_easy_claim_loads_no_numerical_library():
    code = (
        "import sys; from tests.search.test_search import decide, read; "
        f"decide(read({CERTIFIED['symmetry'][0]!r})); "
        "sys.exit(len({'numpy', 'scipy', 'clarabel', 'highspy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


HARD = "n >= 1; k >= 1; m >= 1 |- n^3 + k^3 != m^3"


@pytest.fixture
def one_turn(monkeypatch):
    """The time runs out after the search's first turn, however fast the machine is."""
    turns = count()

    def allow(*_):
        if next(turns):
            raise UndecidedError("the time ran out")

    monkeypatch.setattr(Prover, "allow", allow)


def test_an_unknown_gives_an_account(one_turn):
    found, account = inquire(read(HARD), PATIENCE)
    assert found == {"verdict": "unknown"}
    assert "no counterexample was confirmed among" in account
    assert "the claim is tightest near k = " in account


def test_the_account_names_a_term_that_may_be_undefined(one_turn):
    claim = read("n >= 1; k >= 1; m >= 1 |- 0/(n^3 + k^3 - m^3) == 0")
    judgement = attempt(claim, PATIENCE).judgement
    assert judgement.verdict == "unknown"
    assert "left to show, so that every term is defined: " in judgement.reason
