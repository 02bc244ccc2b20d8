import json
from itertools import permutations

import cvc5
import pytest

from oipac_verify.kernel.check import check
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.syntax import parse_comparisons, parse_statement
from oipac_verify.prover.search import search
from oipac_verify.prover.search.generalizing import relevant
from oipac_verify.prover.search.goals import Goal
from tests.search.generated import examine, faults

PATIENCE = 120
KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
ENTROPY = "-p*log(p) - (1 - p)*log(1 - p)"

# One claim for each method, labelled by a model. The variables k, m and n are integers.
PROVED = {
    "algebra": "a >= 0; b >= 0 |- sqrt(a + b) <= sqrt(a) + sqrt(b)",
    "identity": "x > 0; y > 0 |- log(x^y/y) == y*log(x) - log(y)",
    "unequal": "x > 0 |- exp(x) != 1 + x + x^2/2",
    "chain": "x > 0 |- x/(1 + x) < log(1 + x) < x",
    "box": "0 <= x <= 1 |- abs(exp(x) - (1.009 + 0.855*x + 0.846*x^2)) <= 0.0101",
    "tight to high order": "x >= 0 |- log(1 + x) >= 3*x*(2 + x)/(6 + 6*x + x^2)",
    "tight at 1/e": "x > 0 |- x^x >= exp(-1/e)",
    "tight at infinity": "n >= 1 |- (1 + 1/n)^(n + 1/2) >= e",
    "limit of u log u": f"0 < p < 1 |- {ENTROPY} >= 2*log(2)*min(p, 1 - p)",
    "near miss": "x <= 1.79 |- exp(x) <= 1 + x + x^2",
    "stationary point": f"0 < p < 1; 0 < q < 1 |- {KL} >= 2*(p - q)^2",
    "clipped minimum": "a > 0; x > 0; x >= 2*a*log(a) |- x >= a*log(x)",
    "hump": "0 <= x <= 1/2 |- 1 - x >= 4^(-x)",
    "homogeneity": "x > 0; y > 0; x != y |- (x - y)/(log(x) - log(y)) <= (x + y)/2",
    "logs": "t >= 0 |- exp(t)/(1 + t)^(1 + t) <= exp(-t^2/(2 + t))",
    "squares": "0 < t < 1; n >= 1 |- sqrt(1 - (1 - t^2)^n) <= t*sqrt(n)",
    "hard hypothesis": "0 < t < 1; 0 < s < 1; m >= log(1/s)/t |- (1 - t)^m <= s",
    "contraposition": "x > 1; log(x) >= x/3 |- x <= 5",
    "equation": "w > 0; x == w*exp(w); x >= e |- w <= log(x)",
    "ceiling": "x >= 1 |- 2^ceil(log(x)/log(2)) < 2*x",
    "remainders": "n >= 1; k >= 1 |- ceil(n/k) <= (n + k - 1)/k",
    "integers only": "n >= 0; x >= -1 |- (1 + x)^n >= 1 + n*x",
    "hard definedness": "x > 0 |- 1/(log(1 + x) - x + x^2/2) > 0",
    "scales and a balance": "a > 0; x >= 0; y >= 0 "
    "|- x*y + a - a*exp(x^2/2) <= y*sqrt(log(1 + y^2/a^2))",
    "no closed example": "x^5 + x == 3 |- x > 1",
    "Poisson tail": "k >= 1; x > k |- sum(x^i/factorial(i), i, 0, k) <= (e*x/k)^k",
    "by parts": "x >= 0 |- integral(t^2*exp(-t^2/2), t, x, oo) <= (x + 2)*exp(-x^2/2)",
    "two cited integrals": "a > 0; b > 0 "
    "|- integral(t^a*exp(-b*t), t, 0, oo)/integral(t^(a - 1)*exp(-b*t), t, 0, oo) == a/b",
}
REFUTED = {
    "boundary": "x >= 0.4999995 |- ceil(x) <= 2*x",
    "beside a tight point": f"0 < p < 1; 0 < q < 1 |- {KL} >= 2.000002*(p - q)^2",
    "narrow dip": "x >= 0 |- x*exp(-x^2/2) <= 0.60653",
    "far out": "n >= 1 |- log(n) <= n^0.1 + 13",
    "strict at one point": "x > 0 |- x*log(x) > -1/e",
    "one integer": "n >= 2 |- 2^n >= n^2",
    "irrational": "x > 0 |- x^2 != 2",
}
ILL_POSED = {
    "edge": f"0 <= p < 1 |- {ENTROPY} >= 0",
    "diagonal": "x > 0; y > 0 |- (x - y)/log(x/y) > 0",
    "irrational pole": "x > 0 |- 1/(exp(x) - 2) != 0",
    "pole with no closed form": "x >= 1 |- 1/(x - 3*log(x)) >= -1e9",
    "also false": "x >= 0 |- log(x) >= 5",
    "in an assumption": "sqrt(x) >= 1 |- x >= 1",
    "negative base": "0 <= x <= 2; t > 0 |- (1 - x)^t <= 1",
    "no integer": "2*n == 3 |- n > 0",
    "clash by calculus": "x > 0; log(1 + x) < x - x^2/2 |- x > 1",
}
TABLES = {"proved": PROVED, "refuted": REFUTED, "ill-posed": ILL_POSED}


def read(claim):
    given, show = claim.split("|-")
    assume = [text for text in given.split(";") if text.strip()]
    names = {
        name for text in (*assume, show) for c in parse_comparisons(text) for name in c.variables
    }
    return parse_statement(
        {n: "integer" if n in "kmn" else "real" for n in sorted(names)}, assume, show
    )


def decide(statement):
    return check(statement, json.loads(json.dumps(search(statement, PATIENCE))), PATIENCE)


@pytest.mark.parametrize(("verdict", "name"), [(v, name) for v in TABLES for name in TABLES[v]])
def test_verdicts(verdict, name):
    statement = read(TABLES[verdict][name])
    judgement = decide(statement)
    assert judgement.verdict == verdict, judgement.reason
    assert not list(faults(statement, judgement))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("stationary point", "2*(p", "2.000001*(p"),
        ("near miss", "1.79", "1.8"),
        ("box", "0.0101", "0.008"),
        ("tight at 1/e", ">= exp", "> exp"),
        ("hump", "1/2", "0.500001"),
        ("clipped minimum", "2*a", "1.5*a"),
    ],
)
def test_a_proof_does_not_carry_over_to_a_near_miss(name, old, new):
    twin = read(PROVED[name].replace(old, new))
    assert check(twin, search(read(PROVED[name]), PATIENCE), PATIENCE).verdict == "unknown"
    assert decide(twin).verdict == "refuted"


def test_the_order_of_assumptions_is_immaterial():
    for assume in permutations(["sqrt(y) <= 1/log(x)", "x >= e", "y >= 0"]):
        assert decide(read(";".join(assume) + "|- y <= 1")).verdict == "proved"


@pytest.mark.parametrize(
    "extra", ["floor(p) <= p", "z == sqrt(1 + q^2)", "z > 1; w^3 + w == z", "exp(p*q) >= 1 + p*q"]
)
def test_a_true_extra_hypothesis_is_left_out_of_the_first_turn(extra):
    plain, wider = (read(text + PROVED["stationary point"]) for text in ("", f"{extra}; "))
    assert relevant(Goal(Sequent(wider.assumptions, *wider.goals))) == plain.assumptions


def test_a_witness_has_short_numbers():
    claim = read("u >= 0 |- (1 + u)*log(1 + u) - u >= u^2/(2 + 0.666666*u)")
    assert len(str(dict(decide(claim).witness)["u"])) < 12


def test_variables_may_bear_any_name():
    names = dict.fromkeys(["e", "pi", "a", "t", "e_"], "real")
    statement = parse_statement(names, ["e > 0", "pi > 0"], "pi*log(pi/e) >= pi - e")
    assert decide(statement).verdict == "proved"


def test_no_time_gives_no_evidence():
    assert search(read(PROVED["logs"]), 0) == {"verdict": "unknown"}


@pytest.mark.parametrize("name", ["logs", "integers only", "hard hypothesis"])
def test_cvc5_reads_the_scripts_and_finds_no_model(name):
    answers = []
    for _, script in decide(read(PROVED[name])).obligations:
        solver = cvc5.Solver(cvc5.TermManager())
        solver.setOption("strict-parsing", "true")
        solver.setOption("rlimit-per", "20000")
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, name)
        while not (command := parser.nextCommand()).isNull():
            answers += command.invoke(solver, parser.getSymbolManager()).split()[:1]
    assert "unsat" in answers
    assert set(answers) <= {"unsat", "unknown"}


def test_generated_claims_and_their_twins():
    seen = set()
    for seed in range(40):
        verdicts, found = examine(seed, 1)
        assert not found
        seen.update(verdicts)
    assert seen >= set(TABLES)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_contradiction_is_found_in_any_order_of_the_assumptions(order):
    assume = [("0 < n", "n < 1", "exp(5 - n) < n")[index] for index in (*order, 0)]
    statement = parse_statement({"n": "integer"}, assume, "n > 0")
    assert "contradict one another" in check(statement, search(statement, 30), 30).reason
