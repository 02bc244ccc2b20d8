# ruff: noqa: C408
import pytest

from oipac_verify import InputError, prove, verify
from oipac_verify.formats.claims import Claim, ClaimFile, Quantity, Use
from oipac_verify.kernel.check import check
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.prover import decide as deciding
from oipac_verify.specification.claims.links import Theory
from oipac_verify.verifier.proof.verdicts import Decision

X, N = {"x": "real"}, {"n": "integer"}
LEMMAS = (
    Claim(id="square", vars=X, assume="x >= 1", show="x^2 >= x"),
    Claim(id="whole", vars=N, show="n^2 >= n"),
    Claim(id="same", vars=X, show="0 <= 1"),
    Claim(id="false", vars=X, show="x^2 >= x"),
    Claim(id="garbled", show="1 <"),
    Claim(id="small", assumed=True, show="q <= 1"),
    Claim(id="large", assumed=True, show="q >= 2"),
    Claim(id="follows", uses=("small",), show="q <= 3"),
    Claim(id="conditional", assumed=True, assume="q <= 3", show="r <= 0"),
    Claim(id="ranged", show="s > 0"),
)
QUANTITIES = {"q": Quantity(), "r": Quantity(), "s": Quantity(range="0 < s < r")}


def use(claim, **values):
    return Use(claim=claim, values=values)


def judge(**fields):
    claims = (*LEMMAS, Claim(id="goal", **fields), Claim(id="later", show="1 < 2"))
    file = ClaimFile(claims=claims, quantities=QUANTITIES, constants={"c": "e"})
    return prove(file, only="goal", timeout=60)["goal"]


@pytest.mark.parametrize(
    ("fields", "rests_on"),
    [
        (dict(vars=X, assume="x >= 2", uses=("square",), show="x^2 >= x"), ()),
        (dict(vars=N, uses=(use("whole", n="n + 1"),), show="(n + 1)^2 >= n"), ()),
        (dict(vars={"q": "real"}, show="q^2 >= 0"), ()),
        (dict(show="c > 2"), ()),
        (dict(uses=("follows",), show="q <= 4"), ("small",)),
        (dict(uses=("follows", "conditional"), show="r < 1"), ("small", "conditional")),
    ],
)
def test_valid_links(fields, rests_on):
    result = judge(**fields)
    assert (result.verdict, result.rests_on) == ("proved", rests_on)
    assert bool(result) == (not rests_on)


# Each of these would be "proved" by a checker that skipped the step named in its reason.
BROKEN = [
    (dict(vars=X, uses=("square",), show="x^2 >= x"), "refuted", "x^2 >= x is false"),
    (dict(vars=X, uses=("square",), show="x^2 >= x - 1"), "unknown", "x >= 1 is false"),
    (dict(vars=X, uses=(use("whole", n="x"),), show="1 < 2"), "unknown", "floor(x) == x is"),
    (dict(uses=(use("whole", n="1/2"),), show="1 < 2"), "unknown", "of whole are refuted"),
    (dict(vars=X, uses=(use("same", x="1/x"),), show="1 < 2"), "ill-posed", "1/x is undefined"),
    (dict(vars=X, uses=("false",), show="1 < 2"), "unknown", "uses false, which is refuted"),
    (dict(uses=("garbled",), show="1 < 2"), "ill-posed", "garbled, which cannot be read"),
    (dict(uses=("goal",), show="1 < 2"), "ill-posed", "not an earlier claim"),
    (dict(uses=("later",), show="1 < 2"), "ill-posed", "not an earlier claim"),
    (dict(uses=("small", "large"), show="q == 7"), "ill-posed", "contradict"),
    (dict(uses=(use("small", q="r"),), show="r <= 1"), "ill-posed", "q is not a variable of"),
    (dict(vars={"q": "real"}, uses=("small",), show="q <= 1"), "ill-posed", "cannot also be"),
    (dict(vars={"r": "real"}, show="s < r"), "ill-posed", "cannot also be"),
    (dict(vars={"c": "real"}, show="c == 1"), "ill-posed", "c is already a constant"),
    (dict(vars={"e": "real"}, show="c > 2"), "ill-posed", "also brought in as the constant"),
    (dict(vars={"x`|": "real"}, show="1 < 2"), "ill-posed", "is not a name"),
    (dict(vars={"x": "natural"}, show="x >= 0"), "ill-posed", "expected 'real' or 'integer'"),
    (dict(uses=("conditional", "follows"), show="r < 1"), "unknown", "q <= 3 is false"),
    (dict(show="q <= 1"), "refuted", "does not follow"),
    (dict(uses=("follows",), show="q <= 1"), "refuted", "does not follow"),
    (dict(assumed=True, vars=X, show="x <= 1"), "refuted", "declare them as [quantities]"),
    (dict(assumed=True, show="s < 0"), "ill-posed", "contradict"),
    (dict(assumed=True, show="log(q) < 0"), "ill-posed", "log(q) is undefined"),
]


@pytest.mark.parametrize(("fields", "verdict", "reason"), BROKEN, ids=[row[2] for row in BROKEN])
def test_broken_links(fields, verdict, reason):
    result = judge(**fields)
    assert result.verdict == verdict
    assert reason in result.reason


def test_a_failed_use_leaves_the_claims_own_verdict_standing():
    assert judge(vars=X, uses=("false",), show="x^2 >= -1 - x").verdict == "unknown"
    assert judge(vars=X, assume="x < x", show="x > 0").reason.startswith("the assumptions contra")


@pytest.mark.parametrize(
    ("value", "parts"), [("n", ["claim"]), ("3", ["claim"]), ("n + 1", ["use 1", "claim"])]
)
def test_only_side_conditions_that_need_proof_are_obligations(value, parts):
    """Stored certificates hold evidence for exactly these."""
    assert list(judge(vars=N, uses=(use("whole", n=value),), show="1 < 2").decisions) == parts
    assert list(judge(vars=N, uses=(use("same", x="n"),), show="1 < 2").decisions) == ["claim"]


def test_a_range_that_comes_in_through_a_use_is_part_of_the_statement():
    result = judge(uses=("ranged",), show="r > 0")
    assert result.text == "for the real r, real s: if 0 < s and s < r, then r > 0"


def test_a_range_is_inherited_only_while_it_bears_on_the_claim():
    claims = (
        Claim(id="a", show="s > 0"),
        Claim(id="b", uses=("a",), show="r > 0"),
        Claim(id="tied", uses=("b",), show="r > -1"),
        Claim(id="c", uses=("a",), show="q^2 >= 0"),
        Claim(id="loose", uses=("c",), show="q^2 > -1"),
    )
    results = prove(ClaimFile(claims=claims, quantities=QUANTITIES))
    assert results
    assert results["tied"].statement.names == ("r", "s")
    assert results["loose"].statement.names == ("q",)


def test_an_assumed_claim_is_never_called_proved():
    assert judge(assumed=True, show="1 < 2").verdict == "assumed"


def test_only_the_included_claims_that_are_used_are_proved(write):
    write('[[claim]]\nid = "a"\nshow = "1 < 2"\n[[claim]]\nid = "b"\nshow = "2 < 1"', "base.toml")
    path = write('include = "base.toml"\n[[claim]]\nid = "c"\nuses = ["a"]\nshow = "1 < 3"')
    assert [result.id for result in prove(path)] == ["a", "c"]


def test_an_assumption_is_inherited_along_a_chain_of_any_length():
    chain = [Claim(id=f"c{n + 1}", uses=(f"c{n}",), show="q <= 1") for n in range(1500)]
    claims = (Claim(id="c0", assumed=True, show="q <= 1"), *chain)
    last = prove(ClaimFile(claims=claims, quantities=QUANTITIES), only="c1500")["c1500"]
    assert (last.verdict, last.rests_on) == ("proved", ("c0",))


def test_a_used_identity_needs_no_example(request):
    results = prove(request.path.with_name("faults") / "uses-an-identity.toml", timeout=60)
    assert results and verify(results)


def test_a_fact_that_misleads_the_search_is_dropped(monkeypatch):
    def misled(statements, timeout):
        lost = Decision(Judgement("unknown", "led astray"), {"verdict": "unknown"})
        answers = zip(statements, decide(statements, timeout), strict=True)
        return [lost if len(statement.facts) > 1 else answer for statement, answer in answers]

    decide = deciding.decide
    monkeypatch.setattr(deciding, "decide", misled)
    goal = Claim(id="goal", vars=N, uses=("whole", use("same", x="n")), show="n^2 + 1 > n")
    results = prove(ClaimFile(claims=(*LEMMAS[1:3], goal)), timeout=60)
    assert results["goal"].decisions["claim"].evidence["uses"] == [1]
    assert results and verify(results)


def test_a_fact_that_an_assumed_claim_brought_first_stays_an_assumption():
    again = Claim(id="again", assume="q <= 1", show="q <= 1")
    goal = Claim(id="goal", uses=("small", "again"), show="q < 2")
    file = ClaimFile(claims=(LEMMAS[5], again, goal), quantities=QUANTITIES)
    assert Theory(file).obligations("goal")["claim"].facts == set()


IDENTITY = Claim(id="identity", assumed=True, show="q*exp(q) + sin(q) == 1")


def test_an_assumed_identity_that_has_no_example_loses_no_proof(monkeypatch):
    def hasty(statements, timeout):
        """Spare the time that the search would spend in looking for an example."""
        lost = Decision(Judgement("unknown", "no example"), {"verdict": "unknown"})
        return [lost if "sin" in str(item) else decide([item], timeout)[0] for item in statements]

    decide = deciding.decide
    monkeypatch.setattr(deciding, "decide", hasty)
    tangent = Claim(id="tangent", vars=X, show="exp(x) >= 1 + x")
    goal = Claim(
        id="goal", uses=("identity", use("tangent", x="r"), "small"), show="exp(r) >= q + r"
    )
    file = ClaimFile(claims=(IDENTITY, tangent, LEMMAS[5], goal), quantities=QUANTITIES)
    results = prove(file, timeout=60, allow_assumed=True)
    assert (results["goal"].verdict, results["goal"].rests_on) == ("proved", ("identity", "small"))
    assert 1 not in results["goal"].decisions["claim"].evidence["uses"]
    assert verify(results, allow_assumed=True)


def test_only_a_proof_may_leave_out_what_is_assumed():
    goal = Claim(id="goal", uses=("small",), show="q <= 3")
    file = ClaimFile(claims=(LEMMAS[5], goal), quantities=QUANTITIES)
    forged = {"uses": [], "verdict": "refuted", "witness": {"q": "4"}}
    with pytest.raises(InputError, match="which only a proof may do"):
        Theory(file).obligations("goal")["claim"].judged_by(forged)


def test_a_fact_that_leans_on_a_use_left_out_must_be_met_by_the_example():
    wrong = Claim(id="wrong", vars=X, assumed=True, show="x >= 1")
    goal = Claim(id="goal", vars=X, assume="0 < x < 1", uses=("wrong", "square"), show="1 < 0")
    obligation = Theory(ClaimFile(claims=(wrong, LEMMAS[0], goal))).obligations("goal")["claim"]
    forged = {"uses": [2], "verdict": "proved", "order": [0, 1, 2], "example": {"x": "1/2"}}
    judgement = check(*obligation.judged_by(forged | {"premises": [None]}), 30)
    assert judgement.rejected and "x^2 >= x is false at the given point" in judgement.reason


def test_a_retry_drops_every_identity_at_once():
    twins = [Claim(id=f"twin-{k}", assumed=True, show=f"sin({k}*q) == r") for k in range(5)]
    goal = Claim(id="goal", uses=("small", *(twin.id for twin in twins)), show="q < 2")
    file = ClaimFile(claims=(LEMMAS[5], *twins, goal), quantities=QUANTITIES)
    assert [1] in deciding._fewer(Theory(file).obligations("goal")["claim"])
