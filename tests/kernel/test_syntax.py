import pickle
import random
from fractions import Fraction

import pytest

from oipac_verify.errors import InputError, LimitError
from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.syntax import parse_comparisons, parse_statement, parse_term
from oipac_verify.kernel.terms import number, variable
from tests.kernel.oracle import random_term


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("x**2", "x^2"),
        ("ln(x)", "log(x)"),
        ("-x^2", "-(x^2)"),
        ("2^3^x", "2^(3^x)"),
        ("2^-x*y", "(2^(-x))*y"),
        ("a - b - c", "(a - b) - c"),
        ("a/b*c", "(a/b)*c"),
        ("1e-6 + 2.5E3 + .5", "0.000001 + 2500 + 0.5"),
        ("|a - |b||", "abs(a - abs(b))"),
        ("max(a, b, c)", "max(max(a, b), c)"),
        ("log2(x)", "log(x)/log(2)"),
        ("π·r − 2×r", "pi*r - 2*r"),
    ],
)
def test_terms_are_read_as_people_mean_them(text, meaning):
    assert parse_term(text) is parse_term(meaning)


def test_decimals_are_exact_and_nothing_is_simplified():
    assert parse_term("0.1 + 0.2").rational == Fraction(3, 10)
    assert str(parse_term("x/x + 0*log(x) + sqrt(x)^2")) == "x/x + 0*log(x) + sqrt(x)^2"
    assert parse_term("0*(1/0)").rational is None


@pytest.mark.parametrize(
    ("text", "value"),
    [("2^-2", Fraction(1, 4)), ("0^0", 1), ("0^2", 0), ("0^-1", None), ("(9^999)^999", None)],
)
def test_exact_powers(text, value):
    assert parse_term(text).rational == value


def test_exact_values_do_not_grow_without_end():
    assert parse_term("*".join(["3^40000"] * 4)).rational is None
    assert parse_term("x^(2^pi)").variables == {"x"}


def test_size_and_depth():
    term = parse_term("(a + b)*c")
    assert (term.size, term.depth) == (5, 3)


def test_a_substituted_variable_is_no_longer_declared():
    statement = parse_statement({"x": "real", "n": "integer"}, ["n > 0"], "x < n")
    assert statement.substitute({"n": number(2)}) == parse_statement(
        {"x": "real"}, ["2 > 0"], "x < 2"
    )


@pytest.mark.parametrize("text", ["a - (b - c)", "a/(b*c)", "a/(b/c)", "(a^b)^c", "(-a)^b", "0"])
def test_needed_brackets_are_printed(text):
    assert str(parse_term(text)) == text


def test_chains_and_symbols():
    links = parse_comparisons("0 < x ≤ 1") + parse_comparisons("x ≠ y") + parse_comparisons("x = y")
    assert list(map(str, links)) == ["0 < x", "x <= 1", "x != y", "x == y"]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("2x² + 3(x - 1) > -2√x", "2*x^2 + 3*(x - 1) > -(2*sqrt(x))"),
        ("x⁻¹ < log[1 + x]*[x + 1]", "x^-1 < log(1 + x)*(x + 1)"),
        ("2e-3x < n!", "0.002*x < factorial(n)"),
        ("x, y in (0, 1]", "0 < x <= 1 and 0 < y <= 1"),
        ("x ∈ [0, ∞)", "0 <= x"),
        ("x, y >= 0", "x >= 0 and y >= 0"),
        ("x > 0, y > 1", "x > 0 and y > 1"),
        ("not x > 0", "x <= 0"),
        ("not (x < 1 or y > 2 and x == 3)", "x >= 1 and (y <= 2 or x != 3)"),
        ("not 0 < x < 1", "0 >= x or x >= 1"),
        ("x > 0 or y > 0 and x < 1", "x > 0 or (y > 0 and x < 1)"),
        ("sum(Γ(i)*x, i, 1, ∞) > arctan(x)", "sum(gamma(i)*x, i, 1, oo) > atan(x)"),
    ],
)
def test_formulas_are_read_as_people_mean_them(text, meaning):
    items = parse_comparisons(text)
    assert items == parse_comparisons(meaning)
    assert all(parse_comparisons(str(item)) == (item,) for item in items)


@pytest.mark.parametrize("name", ["gamma", "sum", "sin", "kl", "and", "or", "not", "in", "oo"])
def test_a_file_keeps_its_own_meaning_for_a_new_name(name):
    (goal,) = parse_statement({name: "real"}, [], f"{name} - 1 < 2*{name}").goals
    assert goal.left is variable(name) - 1
    assert parse_term(f"{name}(1)", functions={name: lambda args: -args[0]}) is -number(1)


def test_an_index_captures_nothing():
    term = parse_term("sum(sum(x*j + i, j, 1, i), i, 1, n)")
    assert term.variables == {"x", "n"}
    moved = term.substitute({"x": parse_term("i + j"), "n": variable("i")})
    assert str(moved) == "sum(sum((i + j)*j' + i', j', 1, i'), i', 1, i)"
    assert term.substitute({"x": parse_term("y + 1")}) is parse_term(
        str(term).replace("x", "(y+1)")
    )


def test_declared_names_shadow_constants():
    assert parse_term("e", ["e"]) is variable("e")
    assert parse_term("e", ["x"]).op == "e"


def test_own_functions_are_expanded_and_their_errors_placed():
    def double(args):
        if len(args) != 1:
            raise InputError("double takes one argument")
        return args[0] * 2

    assert parse_term("double(x + 1)", functions={"double": double}) is parse_term("(x + 1)*2")
    with pytest.raises(InputError, match="takes one argument at column 5"):
        parse_term("1 + double(x, x)", functions={"double": double})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 x > 1", r"write \* for a product\) at column 3"),
        ("(x + 1 > 0", "ends too early"),
        ("x > ", "ends too early"),
        ("x + 1", "expected one of"),
        ("1/2x > 1", "write . for a product"),
        ("x => 0", "write >="),
        ("2e > 1", "write . for a product"),
        ("min(x, 1,000) > 0", "without commas. at column 10"),
        ("x > \u0391", "unexpected '\u0391'"),
        ("x > \u0445", "unexpected '\u0445'"),
        ("√x² > 0", "unexpected '²' .use brackets"),
        ("x^2x > 0", "write . for a product"),
        ("x!! > 0", "use brackets"),
        ("x < 1,000", "without commas"),
        ("0 < x, x < 1", "may be read in two ways"),
        ("x < 0 or x > 1, x < 2", "write 'and' for this comma"),
        ("not x < 0, x < 2", "write 'and' for this comma"),
        ("5!=121", "may be a factorial"),
        ("(x + 1)!=(x + 1)*x!", "may be a factorial"),
        ("x!= gamma(x + 1)", "may be a factorial"),
        ("x < oo", "oo can only be an upper end"),
        ("sum(x, i, oo, 1) > 0", "oo can only be an upper end"),
        ("sum(i, i, 1) > 0", "takes a term, the name of its index, and two ends"),
        ("sum(i, i, 1, i) > 0", "'i' is not a declared variable"),
        ("(x > 0) + 1 > 0", "expected a term, not a comparison"),
        ("x > 0 and x", "expected one of"),
        ("x(1 - x) > 0", "'x' is not a function here"),
        ("kl(x) > 0", "kl takes two arguments"),
        ("x > y", "'y' is not a declared variable at column 5"),
        ("sine(x) > 0", "'sine' is not a function .did you mean sin"),
        ("log(x, 2) > 0", "log takes one argument"),
        ("min(x) > 0", "min takes two or more"),
        ("sqrt > 0", "needs its argument in brackets"),
        ("0 < x > 1", "must run one way"),
        ("0 != x != 1", "must run one way"),
        ("__import__('os') > 0", 'unexpected "\'"'),
        ("x > \x1b[31m", r"unexpected '\\x1b'"),
    ],
)
def test_faults_are_named_and_placed(text, message):
    with pytest.raises(InputError, match=message) as error:
        parse_comparisons(text, ["x"])
    assert "\x1b" not in str(error.value)


def test_the_caret_stands_under_the_fault():
    with pytest.raises(InputError, match="expected a term") as error:
        parse_term("x + " * 30 + "x < 1")
    _, shown, caret = str(error.value).splitlines()
    assert shown[caret.index("^")] == "<"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9^9^9^9", "exponent is beyond"),
        ("x^1e19", "exponent is beyond"),
        ("(" * 50_000 + "x" + ")" * 50_000, "characters"),
        ("-" * 5_000 + "x", "nests more than"),
        ("min(" + "x, " * 500 + "x)", "nests more than"),
        ("|" * 200 + "x" + "|" * 200, "nests more than"),
        ("1e2000", "digits"),
        ("1e999999999999", "digits"),
        ("1" * 2_000, "digits"),
        ("0." + "0" * 2_000 + "1", "digits"),
    ],
    ids=lambda text: text[:12],
)
def test_limits(text, message):
    with pytest.raises(LimitError, match=message):
        parse_term(text)


@pytest.mark.parametrize(
    ("variables", "message"),
    [({"x y": "real"}, "not a name"), ({"log": "real"}, "is a function"), ({"x": "int"}, "'real'")],
)
def test_bad_declarations(variables, message):
    with pytest.raises(InputError, match=message):
        parse_statement(variables, [], "1 > 0")


def test_text_parses_back_to_the_same_term():
    rng = random.Random(0)
    for _ in range(500):
        term = random_term(rng, ["x", "δ_1"], 4) * number(Fraction(rng.randint(-9, 9), 7))
        assert parse_term(str(term)) is term


def test_terms_are_immutable_and_cross_processes():
    statement = parse_statement({"n": "integer"}, ["n >= 1"], "1/n <= 1")
    assert pickle.loads(pickle.dumps(statement)) == statement  # noqa: S301
    with pytest.raises(AttributeError, match="cannot be changed"):
        statement.goals[0].left.op = "+"


def test_substitution_is_simultaneous():
    swapped = parse_term("x - y").substitute({"x": variable("y"), "y": variable("x")})
    assert swapped is parse_term("y - x")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("(a/b)^2 <= 2*3", r"\left(\frac{a}{b}\right)^{2} \le 2 \cdot 3"),
        ("a - (b - c) != -(a + b)", r"a - \left(b - c\right) \ne -\left(a + b\right)"),
        ("δ_0*lambda == eps_a_b", r"\delta_{0}\,\lambda = \mathit{eps}_{\mathit{a\_b}}"),
        ("ab*c > c*ab", r"\mathit{ab} \cdot c > c \cdot \mathit{ab}"),
        ("sum(i!, i, 0, oo) > 1", r"\sum_{i = 0}^{\infty} i! > 1"),
        ("gamma(x) < binomial(n, 2)", r"\Gamma\left(x\right) < \binom{n}{2}"),
        ("input > ceil(e)", r"\mathit{input} > \left\lceil \mathrm{e}\right\rceil"),
    ],
)
def test_latex(text, latex):
    assert to_latex(*parse_comparisons(text)) == latex
