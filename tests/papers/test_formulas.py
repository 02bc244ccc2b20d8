"""What a formula is read as."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oipac_verify import InputError, prove, tighten
from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.prover.latex.pasted import translate

READINGS = {
    r"\tfrac12 x^2y \leq x^23": "1/2*x^2*y <= x^2*3",
    r"{a \over b} < {n \choose 2}": "a/b < binomial(n, 2)",
    r"\sqrt[3]{x} \geqslant x^\frac1n": "x^(1/3) >= x^(1/n)",
    r"\Bigl\lfloor \frac n2 \Bigr\rfloor \le \lceil n \rceil": "floor(n/2) <= ceil(n)",
    r"\left| |a| - |b| \right| \le |a - b|": "abs(abs(a) - abs(b)) <= abs(a - b)",
    r"2|x| |y| \le \lvert x\rvert^2 + y^2": "2*abs(x)*abs(y) <= abs(x)^2 + y^2",
    r"\log_2 n \le \log^2 n": "log(n)/log(2) <= log(n)^2",
    r"\ln\ln n \le \log 2n \log m": "log(log(n)) <= log(2*n)*log(m)",
    r"\log n/n \le \log 1/\delta": "log(n)/n <= log(1/delta)",
    r"a/bc \le 1/2n \cdot 3": "a/(b*c) <= 1/(2*n)*3",
    r"\mathrm{e}^{-x} \le \operatorname{exp}\{x\} + exp(1)": "exp(-x) <= exp(x) + exp(1)",
    r"\max\{a, b, 0\} \ge a \wedge b": "max(a, b, 0) >= min(a, b)",
    r"(x)_+ \ge [x - 1]^{+}": "max(x, 0) >= max(x - 1, 0)",
    r"n(n+1) \ge 2\pi(n - 1)": "n*(n + 1) >= 2*pi*(n - 1)",
    r"x_{i+1} + x_{i-1} \ne \hat x_i^2": "x_ip1 + x_im1 != x_hat_i^2",
    r"x^{(i)} + {x^*}^2 > x'": "x_i + x_star^2 > x'",
    r"q_r^2 \le q_r^1 + q_c^{\pm} + x^2": "q_r_2 <= q_r_1 + q_c_pm + x^2",
    r"u \le C(a \vee b)": "u <= C*max(a, b)",
    r"1{,}000 \times 10^{-3} = 1": "1000*10^(-3) == 1",
    r"12,345 + 1\,000 > \max(1,100)": "12345 + 1000 > max(1, 100)",
    r"\underbrace{a + b}_{=: c} \overset{(i)}{\le} \color{red} 2a": "a + b <= 2*a",
    r"\sum_{i=1}^n i + 1 \le (2n)!": "sum(i, i, 1, n) + 1 <= factorial(2*n)",
    r"\sum_{i=1}^n i^2 - i \ge 0": "sum(i^2 - i, i, 1, n) >= 0",
    r"\sum_{k \ge 1} 2^{-k} - \sum_{k=1}^3 k < 0": "sum(2^(-k), k, 1, oo) - sum(k, k, 1, 3) < 0",
    r"\int_0^1 t + 1 \,\mathrm{d}t + 2 > 0": "integral(t + 1, t, 0, 1) + 2 > 0",
    r"1 + \frac12 + \dots + \frac1n \ge \ln n": "sum(1/i, i, 1, n) >= log(n)",
    r"\sum_{1 \le i \leq n - 1} i + n > 0": "sum(i, i, 1, n - 1) + n > 0",
    r"T^{(1 - \alpha)} \le x^{(1/2)}": "T^(1 - alpha) <= x^(1/2)",
    r"x(x + 1) \cdots (x + m) \ge 0": "prod(x + i, i, 0, m) >= 0",
    r"1 \cdot 3 \cdot 5 \cdots (2m - 1) \ge m": "prod(2*i - 1, i, 1, m) >= m",
    r"c (1 + \frac1a) \dots (1 + \frac ma) b - 1 > 0": "c*prod(1 + i/a, i, 1, m)*b - 1 > 0",
    r"\int_0^1 ds\, s^2 + s + c > 0": "integral(s^2 + s, s, 0, 1) + c > 0",
    r"\int_0^1 \frac{2s\,ds}{1 + s} + 1 > 0": "integral(2*s/(1 + s), s, 0, 1) + 1 > 0",
    r"\int_1^a \frac{\mathrm{d}s}{s} = \ln a": "integral(1/s, s, 1, a) == log(a)",
    r"\begin{array}{l} a^2 \ge 0 \end{array}": "a^2 >= 0",
    r"||a| - 1| \le |1 + |a||^2": "abs(abs(a) - 1) <= abs(1 + abs(a))^2",
    r"e^{(a - b^2)} \le e^\pi + e^{(t+1)}": "exp(a - b^2) <= exp(pi) + e_t_p_1",
    r"\Gamma(x + 1) \ge \mathrm{kl}(p, q)": "gamma(x + 1) >= kl(p, q)",
    r"\Psi(x + 1) > \ln(x + 1/2)": "digamma(x + 1) > log(x + 1/2)",
    r"C := 2 \ln 20 \le 6": "2*log(20) <= 6",
    r"\begin{align} a &\le b \\ &\quad + c \nonumber \\ &< d \end{align}": "a <= b + c < d",
    r"\def\sq#1{(#1)^2} $\sq{a + b} ≥ α$": "(a + b)^2 >= alpha",
}


@pytest.mark.parametrize(("latex", "meaning"), READINGS.items())
def test_a_formula_is_read_with_its_meaning(latex, meaning):
    assert parse_comparisons(translate(latex)[0]) == parse_comparisons(meaning)


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"f(x + 1) \le x", "f(x+1) is no arithmetic"),
        (r"Var(X) \le 1", r"\mathrm{Var}(X) is no arithmetic"),
        (r"\sum_{i=1}^n x_i \le n", "is no arithmetic"),
        (r"x^\top y = y^\top x", "is no arithmetic"),
        (r"Pg^2 \le P_n g", "is no arithmetic"),
        (r"(5) \le (3)", "is no arithmetic"),
        (r"W(x) \le x", "W(x) is no arithmetic"),
        (r"\sin^{-1}(x) \le 2", "is not a function that we read"),
        (r"1/2\sqrt{n} \le 1", "unclear how far / reaches"),
        (r"\mathbf{u} + \mathbf{v} \le 1", "a vector"),
        (r"\frac{dy}{dx} \le 1", "a derivative"),
        (r"n \le O(n)", "asymptotic"),
        (r"n \lesssim 2n", "no exact meaning"),
        (r"1 + 2 + 4 + \dots + n \le 2n", "is no arithmetic"),
        (r"(x + 2) \cdots (x + 2m) > 0", "is no arithmetic"),
        (r"1 \cdot 2 \cdots 2m > 0", "is no arithmetic"),
        (r"\log 2/\delta > 0", "unclear whether the logarithm"),
        (r"\sum_{1 \le i < j \le n} j > 0", "is no arithmetic"),
        (r"a_1 a_2 \cdots a_m > 0", "is no arithmetic"),
        (r"1 \cdot 2 \cdots m / 2 > 0", "is no arithmetic"),
        (r"D(Y|X \| Z|X) \ge 0", "is no arithmetic"),
        (r"\left(\begin{array}{c} a \\ b \end{array}\right) \ge 0", "a matrix"),
        (r"a \le b \\ (c + d)", "a line break"),
        (r"a \pm b \le (c", r"\pm is not arithmetic"),
        (r"3 \ge 2,5 + 1", "a comma stands between two numbers"),
        (r"[3] \le 2", "a set"),
        (r"n!! \le n", "double factorial"),
        (r"\def\a{\a\a} \a \le 1", "expands past the limit"),
        ("{" * 100 + r"x \le 1", "nested more than 40 deep"),
    ],
)
def test_what_is_not_plain_arithmetic_is_refused(latex, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        translate(latex)


def test_conditions_in_a_formula_become_assumptions():
    found = translate(r"\forall x, y > 0: \; x + y > x \quad (n \in \{1, \dots, 5\})")
    assert found == ("x + y > x", ("x > 0", "y > 0", "1 <= n", "n <= 5"), {"n"})
    assert translate(r"x^2 \ge 1, \quad x \ge 1")[:2] == ("x^2 >= 1", ("x >= 1",))
    assert translate(r"\forall x + y \ge 1: x + y > 0")[:2] == ("x + y > 0", ("x + y >= 1",))


_TERMS = st.recursive(
    st.sampled_from(["x", "a", "delta", "2", "0.5", "pi"]),
    lambda t: (
        st.builds("({}){}({})".format, t, st.sampled_from("+-*/^"), t)
        | st.builds("{}({})".format, st.sampled_from(["sqrt", "log", "abs", "floor", "-"]), t)
    ),
    max_leaves=6,
)


@given(_TERMS)
def test_a_typeset_term_is_read_back_with_its_value_or_refused(text):
    from oipac_verify.kernel.points import truth
    from oipac_verify.kernel.terms import Comparison, number

    (typed,) = parse_comparisons(f"{text} <= 1")
    try:
        (read,) = parse_comparisons(translate(to_latex(typed))[0])
    except InputError as error:
        assert "is no arithmetic" in str(error)
        return
    point = {name: number(k + 3) / 7 for k, name in enumerate(("x", "a", "delta"))}
    assert truth(Comparison(read.left, "==", typed.left).substitute(point)) != "false"


@given(
    st.lists(
        st.sampled_from(
            [
                r"x",
                r"1",
                r"(",
                r")",
                r"{",
                r"}",
                r"[",
                r"|",
                r"^",
                r"_",
                r"'",
                r"+",
                r"/",
                r",",
                r"=",
                r"\le",
                r"\frac",
                r"\sum",
                r"\int",
                r"\log",
                r"\left",
                r"&",
                r"\\",
                r"\dots",
                r"\in",
                r"\text",
                r"\max",
                r"d",
                r"!",
            ]
        )
    )
)
def test_any_run_of_tokens_is_read_or_refused(tokens):
    try:
        assert parse_comparisons(translate("$" + " ".join(tokens))[0])
    except InputError as error:
        assert "cannot read the LaTeX" in str(error)


def test_prove_and_tighten_take_a_pasted_formula():
    assert prove(r"\sqrt{ab} \le \frac{a + b}{2}", assume=r"a, b \ge 0")
    assert prove(r"\ln x \leq x - 2 \quad \forall x > 0")[0].verdict == "refuted"
    assert tighten(r"x(1 - x) \le c", "c", digits=2).proved == 0.25
