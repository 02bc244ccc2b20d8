"""Papers that invite a wrong verdict: a proof of what was not meant, or a false refutation."""

import pytest

from oipac_verify import InputError, check
from oipac_verify.prover.latex.pasted import translate

UNREAD = {
    r"$3 \not\le 4$": "no exact meaning",
    r"$1 + 1 \overset{?}{=} 3$": "no exact meaning",
    r"$3 \in [0, 1]$": "about sets",
    r"$1/3 = 0.\overline{3}$": "not arithmetic",
    r"$6 \le 2 . (1 + 3)$": "not arithmetic",
    r"\begin{gather} 1 + 1 = 2 \\ -3 + 1 = 2 \cdot 2 \end{gather}": "a line break",
    r"Let $s = 2i$. Then $\sum_{i=1}^3 s = 6i$.": "may change with the index i",
    r"$1e-3 < 0.01$": "power of ten",
    r"\[ 3 \le 2 \,\text{number of edges} \]": "words stand among",
    r"\[ 3 > 2 \text{ (say) } + 5 \]": "words stand among",
    r"\begin{align} 3 &> 2 & 5 &> 4 \\ &> 1 & &> 3 \end{align}": "a term is missing",
    r"$\operatorname{tr} AB = A \operatorname{tr} B$": "unclear how far",
    r"$E XY = X E Y$": "unclear how far",
    r"$|e^{i\theta}| = e^{i\theta}$": "imaginary",
    r"$\hat{\mathbf{A}} \hat{\vB} = \hat{\vB} \hat{\mathbf{A}}$": "a matrix",
    r"$\left|\begin{matrix} 0 & 1 \\ 1 & 0 \end{matrix}\right| \ge 0$": "a matrix",
    r"Let $a$ and $b$ be $n \times n$ matrices. Then $ab = ba$.": "not a real number",
    r"Let $a, b \in M_n(\mathbb{C})$. Then $ab = ba$.": "not a real number",
    r"Let $a$ and $b$ be elements of a ring. Then $ab = ba$.": "not a real number",
    r"Let $y = i^2$. Then $\sum_{i=1}^3 y = 3y$.": "may change with the index i",
    r"\ifdefined\a \def\c{5} \else \def\c{1} \fi $\c < 2$": "more than one definition",
    r"\def\c{5} {\def\c{1}} $\c < 2$": "more than one definition",
    r"\def\a{1} \edef\c{\a} \def\a{5} $\c > 2$": "more than one definition",
    r"\[ \begin{array}{rcl} 6 &<& 5 \end{array} \]": "inside a bracket or a table",
    r"\begin{mine} 6 \le 5 \end{mine}": "outside the formulas",
    r"\begin{align} x \intertext{as $7 < 5$} y \end{align}": "between two rows",
    r"\def\a{\a\a} \a": "past the limit",
}


@pytest.mark.parametrize(("text", "reason"), UNREAD.items())
def test_what_could_be_misread_is_unread(steps, text, reason):
    step = steps(text)[-1]
    assert step.verdict == "unread" and reason in step.reason


@pytest.mark.parametrize(
    "text",
    [
        # Different terms are not taken for one.
        r"$\Pr[\text{(first fails)}] = \Pr[\text{(second fails)}]$",
        r"$\Pr[\text{X>1 holds}] = \Pr[\text{X<1 holds}]$",
        r"$\Pr[X \not< 1] = \Pr[X \not> 1]$",
        r"$C_{\ref{a}} = C_{\ref{b}}$",
        r"$\overset{\sim}{xy} = xy$",
        r"$\sum_{i, j} i = \sum_{i, j} j$",
        r"$R_n^c R_n^s = R_n^{c + s}$",
        r"$T(f)(x) T(g)(y) = T(f)(y) T(g)(x)$",
        r"With $\|w^t - u\|$ small, $w^{t+1} = w w^t$.",
        # An expectation does not reach over another one.
        r"$2\E_T X + 2\E_T Y = 2(\E_T X + 2\E_T Y)$",
        # A term gets no range that it need not have.
        r"$\int_1^0 f(x)^2 dx \ge 0$",
        r"$\int_0^1 W_t^2 dW_t \ge 0$",
        r"$\operatorname{argmin}_x (x + 1)^2 \ge 0$",
        r"$\sum_{i \in S} e^{x_i} > 0$",
        r"$I(X; Y \mid Z = z) \le 1$",
        r"$\mathbf{I}(\theta) \le 1$",
        r"$H(a \| b) \ge 0$",
        # A condition that is denied, or is one of several, is not assumed.
        r"If $x > 2$ or $y > 2$, then $x + y > 4$.",
        r"We have $x^2 > 1$ unless $x > 1$.",
        r"We have $x^2 > 1$ only if $x > 1$.",
        r"Suppose $x > 1$ fails. Then $x^2 > 1$.",
        r"Even without the assumption $x > 1$, we have $x^2 > 1$.",
        r"Let $x_i \ge 0$ for some $i$. Then $\sum_i x_i \ge 0$.",
        r"Let $f(t) = t^2$ if $t > 0$, and $-1$ otherwise. Then $f(x) \ge 0$.",
        r"Let $c = 1$ if $t > 0$, and $c = -1$ if $t \le 0$. Then $c \ge 0$.",
        r"Let $c = 1$ with probability one half. Then $c \ge 0$.",
        r"\begin{lemma} Let $p \ge q$. \end{lemma} \begin{proof} So $q \le p$.",
        r"For non-positive $x$ we have $x^3 \ge 0$.",
        r"If $x > 1$ we are done; otherwise $x^2 > 1$.",
        r"Suppose neither $x > 1$ nor $x > 2$. Then $x^2 > 1$.",
        # A stated range is not narrowed where the terms are defined.
        r"For $n \ge 0$, $\sum_{i=1}^n i \ge 1$.",
        r"For $x \ge 0$ we have $x^y > 0$.",
        # An index does not escape its sum or integral.
        r"$\sum_{i \in S} a_i b_i = a_i \sum_{i \in S} b_i$",
        r"$\int_0^1 f \, dx = f$",
        r"$\int_0^{-1} f(t)^2 dt \ge 0$",
        # A condition that has ended is not assumed.
        r"Let $x = 1$. Let $y = x + 1$. Let $x = 5$. Then $y \ge 6$.",
        r"Let $F(t) = t^2$. Let $F$ be any function. Then $F(x + 1) \ge 0$.",
        r"Let $\delta < 1$. Let $\delta$ be the least degree. Then $\delta \le 1$.",
        r"\item Suppose $x > 1$. Then $x > 0$. \item We have $x^2 > x$.",
        r"Case 1: $x > 1$. Then $x > 0$. Case 2: $y > 1$. Then $x^2 > x$.",
        r"Suppose $x > 1$. This is a contradiction. Hence $x^2 > x$.",
        r"\begin{lemma} Let $x > 1$. \end{lemma} \begin{proof}[Of Theorem 1] $x^2 > x$ \end{proof}",
        r"\caption{Here we set $x = 3$.} So $x^2 > x$.",
        r"So $x^2 > x$. \begin{figure}[h] \includegraphics{a} \end{figure} Drawn with $x = 3$.",
        r"Text\footnote{Suppose $x > 1$.} So $x^2 > x$.",
        r"\newif\iflong \longfalse \iflong Let $x > 1$. \fi So $x^2 > x$.",
        r"\iftrue \else Let $x > 1$. \fi So $x^2 > x$.",
        r"Let $x > 1$. Suppose $x < 0$. Then $x^2 > 100$.",
        # An earlier step does not serve where its conditions fail, or where it leaves no room.
        r"Fix $0 < t < 1$. Then $R(h) \le t$. Choose $t = 2$. Then $R(h) + 1 \le 3$.",
        r"There is $t > 0$ such that $R(h) \le t$. Let $t = 1$. Then $R(h) + 1 \le 2$.",
        r"Let $n > 0$. So $u = \sqrt{\ln n}$. Also $u = \sqrt{4 \ln n}$. Thus $u \le \ln n$.",
        r"All logs are base 2. So $\log(1 + x) \le x$ for $x > 0$.",
    ],
)
def test_a_step_that_is_false_as_meant_is_not_proved(checked, text):
    assert checked(text)[-1].verdict in ("unknown", "suspect")


@pytest.mark.parametrize(
    "text",
    [
        r"We work in $\mathbb{F}_7$. Then $3 \cdot 5 = 1$.",
        r"All arithmetic is modulo 7. Then $3 \cdot 5 = 1$.",
        r"In binary, $10 + 10 = 100$.",
        r"So $2 \cdot 500 = 1$ km.",
        r"So $2.000 > 1.500 + 400$.",
        r"So $\log 1000 \le 3$.",
        r"So $1 + 2 + \dots + 64 = 127$.",
        r"So $1 + 1 = 2 ~~ (4)$.",
        r"So $[5/2] = 2$.",
        r"So $2^3 \ge 3^2 \implies 8 \ge 9$.",
        r"Is $2 \cdot 2 = 5$?",
        r"Suppose not. Then $2 \cdot 3 < 5$.",
        r"So $2 \cdot 3 < 5$. Thus $x = y$. This is a contradiction.",
    ],
)
def test_a_step_that_context_could_save_is_only_suspect(checked, text):
    assert checked(text)[0].verdict == "suspect"


@pytest.mark.parametrize(
    "text",
    [
        r"So $3 \le 2$ $+ 5$.",
        r"So $5 +$ $3 \ge 4$.",
        r"Here $\log$ is to base $10$. So $\log 100 < 3$.",
        r"\if0 $6 < 5$ \fi \lstinline|$6 < 5$| \begin{Verbatim} $6 < 5$ \end{Verbatim} $1 < 2$",
        r"\newif\iflong \longtrue \iflong Let $x > 1$. \else $6 < 5$ \fi So $x^2 > x$.",
        r"\def\a{\a\a} \a \begin{document} \[ x + 1 > 0 \quad \text{for all } -1 < x \]",
        r"Fix a nonempty $S$. Then $\sum_{i \in S} e^{x_i} > 0$.",
        r"\begin{align} 1 &< 5 \quad (\text{since } 9 > 1) \\ &= 5 && 3 > 2 \\ &> 4 \end{align}",
        r"\begin{gather} 9 \ge 3 \quad \text{as } 2 > 1 \\ - 1 \\ = 2 \end{gather}",
        r"\begin{gather} 2 < 3 \text{ and } 5 < 6 \\ + 1 \\ = 7 \end{gather}",
        r"\begin{align} 1 < 2 &\implies 5 < 6 \\ &= 2 \cdot 3 \end{align}",
        r"Let $N$ be the set size. Then $N^2 \ge 0$.",
        r"Without loss of generality assume $x > 1$. Then $x^2 > x$.",
        r"Let $c = 1$ if $t > 0$, and $c = 2$ if $t \le 0$. Then $c^2 \ge 1$.",
    ],
)
def test_a_step_that_is_true_as_meant_is_proved(paper, text):
    assert check(paper(text), timeout=2).exit_code == 0


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"x^2 > 1 \text{ or } x^2 < 2", "'or' is not read"),
        (r"x^2 > 1 \text{ for some } x > 0", "'some' is not read"),
        (r"\exists x > 0, x^2 > 1", "'exists' is not read"),
        (r"x^2 > 1 \iff |x| > 1", "'equivalently' is not read"),
        (r"3 \cdot 5 = 1 \quad \text{(mod 7)}", "'mod' is not read"),
        (r"x^3 > 1 \implies x^2 > 1", "an implication"),
        (r"x \ge 1, \quad x^2 \ge 1", "may begin with a condition"),
    ],
)
def test_pasted_logic_that_is_not_read_is_refused(latex, reason):
    with pytest.raises(InputError, match=reason):
        translate(latex)


def test_a_false_bound_on_a_symbol_set_by_cases_is_found(checked):
    text = r"Set $c = \min(1/2, t^2)$ if $u > 0$, and $c = 1/2$ if $u \le 0$. So $c \le %s$."
    assert [checked(text % bound)[-1].verdict for bound in (0.5, 0.45)] == ["proved", "suspect"]
