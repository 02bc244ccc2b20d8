"""Which assumptions a step gets."""

import pytest

from oipac_verify import InputError


def lemma(statement, proof=""):
    return rf"\begin{{lemma}}{statement}\end{{lemma}}\begin{{proof}}{proof}\end{{proof}}"


STATEMENTS = {
    r"For all $x \ge 0$, $x^3 \ge -x$.": "if x >= 0, then x^3 >= -x",
    r"Then $x^3 \ge 0$ whenever $x \in [0, 1)$.": "if 0 <= x and x < 1, then x^3 >= 0",
    r"\[ x^3 > 0, \quad x > 1. \]": "if x > 1, then x^3 > 0",
    r"Let $a$ and $b$ be positive reals. Then $ab > 0$.": "if a > 0 and b > 0, then a*b > 0",
    r"Let $C = 4$. Then $Cx \le x^2 + 4$.": "4*x <= x^2 + 4",
    r"So $2c \le 9$, where $c := 4$.": "2*4 <= 9",
    r"Define $f(t) = t^2$. Then $f(x + 1) \ge 0$.": "(x + 1)^2 >= 0",
    r"Suppose $f(x) = 0$. Then $f(y) \ge 0$.": "f_y >= 0",
    r"So $\ln x \le 1/y$.": "if x > 0 and y != 0, then log(x) <= 1/y",
    r"So $\Pr[X > 1]^2 \le \|v\|$.": "if _0 >= 0 and _0 <= 1 and norm_v >= 0, then _0^2 <= norm_v",
    r"So $\mathbb{E}[X^2] + \mathbb{E}[X] \ge 0$.": "if E_X_2 >= 0, then E_X_2 + E_X >= 0",
    lemma(r"If $x > 1$ then $x^2 > 1$.", r"Clearly $x^2 > x$."): "if x > 1, then x^2 > x",
    # What is said in one place must not leak into another.
    lemma(r"Let $x > 1$.") + lemma(r"We have $x^2 > x$."): "x^2 > x",
    r"If $x > 1$, then $x > 0$. In all cases $x^2 > x$.": "x^2 > x",
    r"Suppose $x > 1$. Otherwise, $x^2 > x$.": "x^2 > x",
    r"Suppose $x > 1$. Now suppose $x < 0$. Then $x^2 > x$.": "if x < 0, then x^2 > x",
    r"Let $i = i + 1$. Then $i^2 > i$.": "i^2 > i",
    r"\[\forall x \ge 1 \quad x^2 \ge x \\ \forall x < 0 \quad x^3 < 0\]": "if x < 0, then x^3 < 0",
    r"Let $x > 1$. For all $x$, $x^2 > x$.": "x^2 > x",
    r"Let $x > 1$. \section{Next} We have $x^2 > x$.": "x^2 > x",
    r"For example, take $n = 2$. Next, $n^2 > n$.": "n^2 > n",
    r"It holds with equality at $x = 0$. Also $x^2 \le x$.": "x^2 <= x",
    r"So $x > 0$ for $x > 1$ and $x^3 < 0$ for $x < -1$.": "if x < -1, then x^3 < 0",
    r"For $a > 0$, $x^2 > x$ if $x > 1$ and $x^3 < x$ if $x < -1$.": "if x < -1, then x^3 < x",
    # The user has the last word.
    "% oipac: assume x > 1, y in (0, 1]\n$x > y$": "if x > 1 and 0 < y and y <= 1, then x > y",
    r"$p^2 < p$ % oipac: p \in (0,1)": "if 0 < p and p < 1, then p^2 < p",
    "Let $x > 1$.\n% oipac: forget x\nThen $x^2 > x$.": "x^2 > x",
    "% oipac: number f; let c = 2\n$f(x + c) > 0$": "f*(x + 2) > 0",
    "% oipac: function a\n$a(x + 1) > 0$": "a_x_p_1 > 0",
}


@pytest.mark.parametrize(("text", "statement"), STATEMENTS.items())
def test_the_last_step_gets_this_statement(steps, text, statement):
    step = [step for step in steps(text) if step.goal][-1]
    assert str(step.context.statement(step.goal)) == statement


@pytest.mark.parametrize(
    "text", [r"Let $n$ be an integer.", r"Fix $n \in \mathbb{N}$.", "% oipac: integer n\n"]
)
def test_integers_are_found(steps, text):
    step = steps(text + r" Then $n^2 \ge n$.")[-1]
    assert step.context.statement(step.goal).integers == {"n"}


def test_a_proof_finds_its_lemma_by_label(steps):
    text = r"""\begin{lemma}\label{a} Let $x > 1$. \end{lemma}
    \begin{lemma} Let $x < 0$. \end{lemma}
    \begin{proof}[Proof of Lemma~\ref{a}] So $x^2 > x$. \end{proof}"""
    step = steps(text)[-1]
    assert str(step.context.statement(step.goal)) == "if x > 1, then x^2 > x"


@pytest.mark.parametrize(
    "text",
    [
        r"If $x > 2$, $x^2 > 9$.",
        r"For $x > 2$ $x^2 > 9$.",
        r"For the second term, $x^2 > 9$.",
        r"Let $x > 0$, so that we get $x^2 > 9$.",
        r"Suppose $x > 0$, then $x^2 > 9$.",
        r"Combining this with $x^2 + 1 > 9 x$ ends the proof.",
        r"Let $y = x^2 + 1 > 9$.",
    ],
)
def test_a_claim_is_not_taken_for_an_assumption(steps, text):
    assert steps(text)[-1].goal


@pytest.mark.parametrize(
    "text", [r"Let $A, B \in \mathbb{R}^{n \times n}$.", r"Let $A$ and $B$ be matrices."]
)
def test_matrices_are_not_read_as_numbers(steps, text):
    assert steps(text + " Then $AB = BA$.")[-1].reason == "A is not a real number"


def test_a_faulty_comment_is_refused_with_its_place(steps):
    with pytest.raises(InputError, match=r"paper.tex:2: cannot follow the comment 'asume x'"):
        steps("Text.\n% oipac: asume x\n$x > 0$")
