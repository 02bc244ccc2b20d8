"""Claims in the wider language, from their text to the kernel's verdict."""

import pytest
import sympy

from oipac_verify import prove, verify
from oipac_verify.cli.app import main
from oipac_verify.errors import InputError
from oipac_verify.formats.claims import Claim, ClaimFile
from oipac_verify.kernel.check import check
from oipac_verify.kernel.syntax import parse_comparisons, parse_statement
from oipac_verify.prover.search import search


def decide(assume, show):
    names = {v for item in parse_comparisons(f"{assume} and ({show})") for v in item.variables}
    sorts = {name: "integer" if name in "nm" else "real" for name in sorted(names)}
    claim = parse_statement(sorts, [assume], show)
    return check(claim, search(claim, 120), 120)


@pytest.mark.parametrize(
    ("assume", "show", "verdict"),
    [
        ("0 < x < pi/2", "sin(x) < x < tan(x)", "proved"),
        ("x >= 0", "lambertw(x) <= log(1 + x)", "proved"),
        ("x >= 0", "xlogx(x) >= x - 1", "proved"),
        ("x > 0", "log(x) < 0 or x >= 1", "proved"),
        ("x < -1 or x > 1", "exp(x^2) > e", "proved"),
        ("0 <= x <= 1", "indicator(x > 1/2) <= 2*x", "proved"),
        ("n >= 1 and m >= 1", "x^(n + m) == x^n*x^m and x^(2*n) >= 0", "proved"),
        ("n >= 0", "(-1)^n <= 1", "proved"),
        ("n >= 1", "sum(i, i, 1, n) == n*(n + 1)/2", "proved"),
        ("n >= 1", "sum(1/i, i, 1, n) >= log(n + 1)", "proved"),
        ("n >= 1", "prod(1 + 1/i, i, 1, n) == n + 1", "proved"),
        ("n >= 1", "sum(1/i^2, i, n + 1, oo) <= 1/n", "proved"),
        ("0 < x < 1", "sum(x^i, i, 0, oo) == 1/(1 - x)", "proved"),
        ("1 > 0", "integral(log(t), t, 0, 1) == -1", "proved"),
        ("1 > 0", "integral(t^2, t, 0, x) == x^3/3", "proved"),
        ("1 > 0", "integral(abs(t), t, -1, 2) == 5/2", "proved"),
        ("x >= 1", "integral(exp(-t)/t, t, x, oo) <= exp(-x)/x", "proved"),
        ("x > 0", "integral(2*t*sin(t^4), t, 0, x) == integral(sin(u^2), u, 0, x^2)", "proved"),
        ("x >= 1", "integral(t^(x - 1)*(1 - t), t, 0, 1) == gamma(x)/gamma(x + 2)", "proved"),
        ("x > 0", "gamma(x)*gamma(x + 1/2)*4^x == 2*sqrt(pi)*gamma(2*x)", "proved"),
        ("x > 0 and y > 0", "gamma((x + y)/2)^2 <= gamma(x)*gamma(y)", "proved"),
        ("n >= 1 and x > 1", "sum(1/i^x, i, n + 1, oo) <= n^(1 - x)/(x - 1)", "proved"),
        ("x > 0", "sum(exp(-2^i*x), i, 0, oo) <= 1/(exp(x) - 1)", "proved"),
        ("n >= 1", "binomial(2*n, n) >= 4^n/(2*sqrt(n))", "proved"),
        ("n >= 2", "sum(binomial(3*n, i), i, 2*n, 3*n) <= (27/4)^n", "proved"),
        ("n >= 1", "sum((2*i - n)^2*binomial(n, i), i, 0, n) == n*2^n", "proved"),
        ("n >= 1", "sum(abs(2*i - n)*binomial(n, i), i, 0, n) <= sqrt(n)*2^n", "proved"),
        ("x > 0", "sum(x^i/factorial(i + 1), i, 0, oo) <= exp(x)/x", "proved"),
        ("x > 0", "sum(x^(2*i)/factorial(2*i), i, 0, oo) == cosh(x)", "proved"),
        ("0 < x < 1", "sum(i^2*x^i, i, 1, oo) == x*(1 + x)/(1 - x)^3", "proved"),
        ("n >= 1", "sum(sum(1/i^4, j, 1, i), i, 1, n) <= 2", "proved"),
        ("n >= 1", "sum(1/(n + 1 - i), i, 1, n) == sum(1/i, i, 1, n)", "proved"),
        ("n >= 1 and x > 0", "prod(1 + x/i^2, i, 1, n) <= exp(2*x)", "proved"),
        ("x > 0", "integral(t*exp(-x*t)/(1 - exp(-t)), t, 0, oo) >= 1/x", "proved"),
        ("x >= 0", "integral((t - x)*exp(-t^2/2), t, x, oo) <= exp(-x^2/2)/(1 + x^2)", "proved"),
        ("x >= 0", "integral(erfc(t), t, x, oo) <= exp(-x^2)/sqrt(pi)", "proved"),
        ("n >= 1", "integral((1 - t^2)^n, t, 0, 1) <= sqrt(pi/n)/2", "proved"),
        ("x > 0 and y > 0", "integral(exp(-min(t^2/x, t/y)), t, 0, oo) > 0", "proved"),
        ("n >= 1", "sum(i*binomial(n, i), i, 0, n) == n*2^n", "refuted"),
        ("x >= 1", "integral(min(1, x*exp(-t)), t, 0, oo) <= log(x) + 0.999", "refuted"),
        ("n >= -1", "sum(1, i, 1, n) == n", "refuted"),
        ("x > 0", "integral(exp(-t^2/2), t, x, oo) <= 0.999*exp(-x^2/2)/x", "refuted"),
        ("1 > 0", "integral(sqrt(log(1 + 1/t^2)), t, 0, 1) <= 1.36", "refuted"),
        ("1 > 0", "integral(exp(-t^2), t, -oo, oo) < 1.77", "refuted"),
        ("1 > 0", "sum(1/i, i, 1, oo) >= 0", "ill-posed"),
        ("1 > 0", "0*integral(1/t, t, -1, 1) == 0", "ill-posed"),
        ("x > 0", "sum(x^i, i, 0, oo) > 0", "ill-posed"),
        ("x >= 1", "sum(i, i, 1, x) > 0", "ill-posed"),
        ("0 <= x <= 1", "kl(1/2, x) >= 0", "ill-posed"),
    ],
)
def test_verdicts(assume, show, verdict):
    assert decide(assume, show).verdict == verdict


def test_a_verdict_says_what_it_cites():
    assert decide("x > 0", "digamma(x) < log(x)").cited == ("Stirling's formula for digamma",)
    assert decide("x > 0", "gamma(x + 1) == x*gamma(x)").cited == ()


def with_function(shapes, assume, show):
    claim = Claim(id="a", vars={"x": "real", "y": "real"}, assume=assume, show=show)
    return ClaimFile(functions={"f": shapes}, claims=(claim,))


@pytest.mark.parametrize(
    ("shapes", "assume", "show", "verdict"),
    [
        ("increasing", "x <= y", "f(f(x)) <= f(f(y))", "proved"),
        ("increasing", "x < y", "f(x) < f(y)", "refuted"),
        ("strictly decreasing", "f(x) < f(y)", "x > y", "proved"),
        ("convex", "x < y", "f((x + y)/2) <= (f(x) + f(y))/2", "proved"),
        ("concave", "x < y", "f((x + y)/2) <= (f(x) + f(y))/2", "refuted"),
        ("monotone", "x < y and f(0) < f(1)", "f(x) <= f(y)", "proved"),
        ("monotone", "x < y", "f(x) <= f(y)", "refuted"),
        ("increasing", "x < y and f(x) > f(y)", "x > y", "ill-posed"),
    ],
)
def test_unknown_functions(shapes, assume, show, verdict):
    assert prove(with_function(shapes, assume, show), timeout=120)[0].verdict == verdict


def test_a_certificate_states_what_is_assumed_of_a_function(tmp_path):
    file = with_function(("increasing", "concave"), "x <= y", "f(x) <= f(y)")
    (result,) = prove(file, output=tmp_path / "proof.json")
    assert "for every nondecreasing concave function f" in result.text
    assert verify(tmp_path / "proof.json")


def test_unknown_functions_have_limits():
    with pytest.raises(InputError, match="'smooth' is none of"):
        prove(with_function("smooth", (), "f(x) > y"))
    (result,) = prove(with_function("convex", (), "sum(f(i), i, 1, 3) > x + y"))
    assert "cannot be summed" in result.reason
    (result,) = prove(
        with_function("convex", (), " + ".join(f"f({k})" for k in range(13)) + " > x")
    )
    assert "more than 12 values" in result.reason


def test_sympy_expressions():
    x, n = sympy.Symbol("x", positive=True), sympy.Symbol("n", integer=True)
    (result,) = prove(sympy.log(x) <= n * (x - 1) + 0.1, assume=sympy.Eq(n, 1))
    assert result.verdict == "proved"
    assert result.text.startswith("for all integer n, real x: if x > 0 and n == 1, then")
    with pytest.raises(InputError, match="nothing for sympy's besselj"):
        prove(sympy.besselj(0, x) <= 1)
    with pytest.raises(InputError, match="is not a name"):
        prove(sympy.Symbol("x + 1") > 0)
    with pytest.raises(InputError, match="one name"):
        prove(sympy.Symbol("e") > sympy.E)
    with pytest.raises(InputError, match="already decided"):
        prove(x == 1)


@pytest.mark.parametrize(
    ("show", "meant"), [("a^2 + b^2 >= 2ab", r"a\*b"), ("expa > a", r"exp\(a\)")]
)
def test_a_likely_typo_is_not_refuted(show, meant):
    with pytest.raises(InputError, match=f"Did you mean {meant}"):
        prove(show)


def test_a_declared_name_is_no_typo():
    assert prove("a + b >= ab", variables={"ab": "real"})[0].verdict == "refuted"


def test_a_claim_may_start_with_a_minus_sign(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["prove", "-h² <= 0", "--assume", "-1 < h"])
    assert stop.value.code == 0
    assert "proved" in capsys.readouterr().out
