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
    r"Let $x$ be a Gaussian integer. Then $x^2 \ge 0$.": "not a real number",
    r"It is false that $x^2 \ge 0$.": "denies it",
    r"Let $d, e \in \mathbb{R}$. Then $d^2 e \ge 0$.": "the text has its own e",
    r"$1 : 2 = 2 : 5$": "lists or sets",
    r"For real $x \ge 0$, $\sum_{i=1}^x 1 \ge \lceil x \rceil$.": "need not be an integer",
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
        r"Suppose first that $x \ge 1$. So $x > 0$. Suppose now that $y \ge 1$. So $xy \ge 1$.",
        r"Suppose $x \ge 1$. Then $x \ge 0$. If not, $x^2 \ge 1$.",
        r"Assume $x > 1$. Now drop this assumption. Then $x^2 > 1$.",
        r"First let $x \ge 1$. For general $x$ we have $x^3 \ge 1$.",
        r"Let $x \ge 1$. It remains to treat $x \le 1$. Here $x^3 \ge 1$.",
        r"If $x \ge 1$ then $x^2 \ge x$, while in general $x^3 \ge x$.",
        r"\[ x^2 \ge 1 \quad \text{for } x \ge 1, \qquad x^3 \ge 1 \quad \text{otherwise} \]",
        # What is said for some indices or arguments is not taken for the others.
        r"Let $a_i > 0$ for $i \le 3$. Then $\sum_{i=1}^n a_i \ge 0$.",
        r"Assume $a_k \ge 0$ for all even $k$. Then $\sum_{k=1}^n a_k \ge 0$.",
        r"Fix $j$. Suppose $a_j \ge 0$. Then $\sum_{j \in S} a_j \ge 0$.",
        r"Let $f(x) \ge 0$ for $x \ge 1$. Then $\int_0^1 f(x) dx \ge 0$.",
        r"Let $w_i \ge 1$ for $i \in S$. Then $\sum_{i \in T} w_i^2 \ge \sum_{i \in T} w_i$.",
        r"Suppose $w_i \ge 1$ for $i \le m$. Then for $i > m$ we have $w_i^2 \ge w_i$.",
        r"Let $\eta_t = 1/t$ for $t \ge 10$. Then for $t \ge 1$ we have $t \eta_t \le 1$.",
        r"Let $a_n = 1/n$. Let $n = 5$. So $\sum_{n \in S} a_n^2 \le \sum_{n \in S} a_n/5$.",
        r"Define $f(x) = x^2$ for $x \ge 0$. Then $f(-2) = 4$.",
        r"Define $f(x) = x^2$ for $x \ge 0$. Then $\int_{-1}^0 f(x) dx \ge 0$.",
        r"Define $f(n) = n^2$ for $n \in \mathbb{N}$. Then $f(1/2) \le 1$.",
        r"Define $\phi(u) = u^2/2$ for $|u| \le 1$. Then $\phi(3) \ge 4$.",
        r"Let $h(x) = x^2$ on $[0,1]$, extended periodically. Then $h(2) \ge 4$.",
        r"Let $a_n = 0$. Then $\sum_n a_n^2 = 0$.",
        r"Prior work assumes $\eta \ge 1$. We show $\eta^3 \ge 1$.",
        r"$\sum a_i b_i = a_i \sum b_i$",
        r"${\sum_{i=1}^3}' i = 6$",
        r"Suppose $a_i \ge 0$ for all but finitely many $i$. Then $\sum_i a_i \ge 0$.",
        r"Let $f(x) = x^2$ for $x \ge 0$. Let $g(x) = f(x) + 1$. Then $g(-1) \ge 2$.",
        r"Suppose that $y \ge 1$ if $x \ge 0$. For $x < 0$, $y^2 \ge 1$.",
        # Two ranges are not joined.
        r"We have $n^2 \le n$ for $n = 1$ and hence for every $n$.",
        r"For $x \ge 1$ we have $x^2 \ge 1$; for smaller $x$ we have $x^3 \ge 1$.",
        r"Suppose $x \ge 1 \implies y \ge 1$. Then $x^3 \ge 1$.",
        r"Let $x \ge 1 \vee y \ge 1$. Then $x^3 \ge 1$.",
        r"Let $S$ be the set of all $x$ with $x \ge 1$. Then $x^3 \ge 1$.",
        r"For $x \le 1$ and for $x \ge 0$ we have $x^2 \le x$.",
        r"For $x \ge 1$ as well as $x \ge -5$ we have $x^3 \ge x^2$.",
        r"In the cases $p \le 1/2$ and $p \ge 1/4$ we have $p(1-p) \ge 3/16$.",
        r"We have $x^2 \ge x$ for $x \in [0, 2]$ and $x \in [1, 3]$.",
        r"Let $x \ge 1$. When $x \le 1$ we have $x^3 \ge 1$.",
        r"Suppose at least one of $a > 0$, $b > 0$ holds. Then $ab > 0$.",
        # A remark is no condition, and words may weaken one.
        r"We have $x^3 \ge 1$, with equality if $x = 1$.",
        r"We have $x^3 \ge 1$, which is useful when $x > 1$.",
        r"We have $x^3 \ge 1$, where the minimum is at $x = 1$.",
        r"For all $x$, in particular for $x = 1$, we have $x^3 \ge 1$.",
        r"The claim is trivial if $x \ge 1$, so $x^3 \ge 1$.",
        r"Suppose $X \ge 0$ on the event $A$. Then $\mathbb{E}[X] \ge 0$.",
        r"Suppose $a = b$ modulo $2$. Then $a - b \le 0$.",
        r"We cannot take $\eta = 1$. So $\eta^2 \le 1$.",
        r"Let $x$ be an integer multiple of $1/2$. Then $x^2 \ge x$.",
        r"Let $x$ be a positive or negative real. Then $x^3 > 0$.",
        r"For a natural parameter $\theta$ we have $\theta^2 \ge \theta$.",
        r"For $k \in \{0, \dots, -n\}$ we have $k^3 \ge k$.",
        # No point is left out at which the paper gives a term a value.
        r"For real $x$ we have $\sqrt[3]{x^3} = |x|$.",
        r"We have $x^{1/3} + 1 > 0$.",
        r"For $x \ge 0$ we have $x \ln x < x^2$.",
        r"For $p, q \in [0,1]$ we have $\mathrm{kl}(p, q) + p(1-p) > 0$.",
        r"For real $x$ we have $\ln(x^2) = 2 \ln x$.",
        # A step is not proved on only a part of the range for which it is stated.
        r"For $x \ge -2$, $\ln(1 + x) \le x$.",
        r"For $a, b > 0$, $\sqrt{a - b} \le \sqrt{a}$.",
        r"For all real $x$, $\ln x + \ln(2x) \le 2x^2$.",
        r"For all integers $n$, $\sum_{i=1}^n 1 = n$.",
        # A value in one case, or in another section, is not the symbol's value.
        r"Let $x \ge 1$. Replacing $x$ by $-x$, we get $x^3 \ge 1$.",
        r"Let $p = 2q$. If it is not sold, then set $p = 1$. So $p^2 \le 1$.",
        r"Let $c$ be its rank (assume $c = 1$ if it has none). So $c^2 \le 1$.",
        r"Let $k = n^2$. \section{Next} We have $k + 1 > 0$.",
        r"Suppose $x^2 + x \ge 2$. \section{Next} We have $x^2 + x + 1 > 2$.",
        r"Let $n = 1$. It is clear. For the inductive step, $n^2 \le n$.",
        r"Base case: $n = 1$. It is clear. Next, $n^2 \le n$.",
        r"Suppose $x \ge 1$. Then $x > 0$. In the second case, $x^3 \ge 1$.",
        r"Setting $x = 1$ shows that the bound is tight. Also $x^2 \le x$.",
        r"\begin{algorithm} Set $\eta = 1$. \end{algorithm} We have $\eta^2 \le 1$.",
        r"Let $n = 10$. \begin{lemma} For all $n$, $n^2 \le 100$. \end{lemma}",
        r"For $n = 1$ to $10$ we have $n^2 \le 1$.",
        r"Starting with $t = 1$, we have $t^2 \le 1$ in every round.",
        # A relation that only describes something is not assumed.
        r"Let $E$ be the event that $X \ge 1$ and $Y \ge 1$. Then $Y^3 \ge 1$.",
        r"Let $N$ be the number of indices $i$ with $a_i \ge 1$. Then $a_i^3 \ge 1$.",
        r"Define $I$ such that $I = 1$ iff $X \ge 1$. Then $X^2 \ge 1$.",
        # The paper's own letters are no constants or special functions.
        r"Let $W(t) = \sum_i w_i(t)$. For $t \ge 0$, $W(t) \le \ln(1 + t)$.",
        r"Let $\pi$ be a policy. Then $\pi^{i}(s + 1) \ge 0$ for $s \ge 0$.",
        r"We will show that $R(h) \le u$. We have $2R(h) \le 2u$.",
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
        r"So $2^{10} = 1024!$",
        r"So $2^{10} = 1.024$.",
        r"So $\sin 5 \ge 0$.",
        r"So $\arctan 1 = 45$.",
        r"So $12/2 \cdot 3 = 2$.",
        r"So $\sqrt 16 = 4$.",
        r"So $e^{10} = 2.2 \times 10^4$.",
        r"The score was $3 - 1 > 2 - 0$.",
        r"We use a $2 \times 3 \ne 3 \times 2$ matrix.",
        r"In base 8, we have $7 + 1 = 10$.",
        r"So $1000/3 = 330$, to two significant figures.",
        r"Euler's formula gives $10 \le 3 \cdot 5 - 6$. Hence $K_5$ is not planar.",
        r"Roughly, $2^{10} = 1000$.",
        r"One might guess that $\sqrt{2} + \sqrt{3} = \sqrt{5}$.",
        r"So $3 \cdot 4 \le 11$, and no such graph exists.",
        r"So \[ 2^3 \ge 3^2 \quad \text{(false)} \]",
        r"Suppose not. Then $2 \cdot 3 < 5$.",
        r"Then $2 \cdot 3 < 5$. But this is false.",
        r"We get $2 \cdot 3 < 5$, which does not hold.",
        r"Find the error. We have $2 \cdot 3 = 5$.",
        r"Otherwise $3 \cdot 4 < 11$.",
        r"The first voter ranks $1 > 2$.",
        r"Thus $3 \cdot 5 = 1$ in the ring $R$.",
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
        r"Let $a_i > 0$ for all $i$. Then $\sum_{i=1}^n a_i \ge 0$.",
        r"Let $\eta_t = 1/t$ for $t \ge 1$. Then for $t \ge 2$ we have $\eta_t \le 1/2$.",
        r"Define $f(x) = x^2$ for $x \ge 0$. Then $f(2) = 4$, and $f(y) \ge y$ for $y \ge 1$.",
        r"For $x \ge 1$ and for $y \ge 1$ we have $xy \ge 1$.",
        r"For $x > 0$ we have $x + 1/x \ge 2$, with equality if $x = 1$.",
        r"For $x \ge 0$ we have $x \ln x \ge x - 1$.",
        r"For $x \ge 0$ we have $1/(1 + 1/x) < 1$.",
        r"We have $n^{1/3} + 1 > 0$.",
        r"Let $n$ be the number of arms, where $n \ge 2$. Then $n^2 \ge 4$.",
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
        (r"x^2 \le 1 \text{ for } x \le 1 \text{ and for } x \ge 0", "two ranges"),
        (r"x^2 \ge x \text{ for } x \in [0, 2] \text{ and } x \in [1, 3]", "two ranges"),
        (r"x^3 \ge 1 \text{ with equality if } x = 1", "'with equality' is not read"),
        (r"x^2 \ge 0, \quad x^2 \in [0, 1]", "may claim or assume a range"),
        (r"\cos \pi/3 = 1/2", "add brackets"),
    ],
)
def test_pasted_logic_that_is_not_read_is_refused(latex, reason):
    with pytest.raises(InputError, match=reason):
        translate(latex)


@pytest.mark.parametrize(
    "text",
    [
        r"Since $2^3 \ge 3^2$, the claim follows.",
        r"A direct computation shows that $17 \cdot 3 = 41$, as required.",
        r"By (3), the constant is at most \[ 2 \ln 20 \le 5.951. \]",
        r"The last step uses $1 < 2$ and $5! < 100$.",
        r"$2 < 1$",
        r"\paragraph{Constants} Obviously $2 \ln 20 \le 5.95$ in the last step.",
        r"We arrive at \[ 1 + 1 = 3 \] Now we go on.",
        r"The bound $2 \cdot 3 \le 4$ completes the proof.",
        r"Since $2 \ln 20 \le 5.95$, the error is not large, and it suffices to stop.",
        r"It suffices to check $2 \ln 20 \le 5.95$, which is true.",
        r"It is not hard to see that $2\left[1 + \ln 2\right] \le 3$.",
        r"Since $2 \ln 20 \le 5.95$, we have a contradiction.",
        r"One computes $\sin 1 \le 0.8$ directly.",
        r"Combining this with $1.234 \cdot 10 \le 11$ ends the proof.",
    ],
)
def test_a_false_step_in_plain_words_is_refuted(checked, text):
    assert checked(text)[-1].verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "is_shared"),
    [
        ("We have A for C, and B.", False),
        ("Since A for C, we have B.", False),
        ("If C then A; also B.", False),
        ("We have B, and if C then A.", False),
        ("We have B, and A for C.", False),
        ("We have B, and taking $x = 1$ gives A.", False),
        (r"\[ x^2 \ge x, \quad x \ge 1, \\ x^3 \ge 0 \]", False),
        (r"\[ x^3 \ge 0 \\ x^2 \ge x \quad \text{for } x \ge 1 \]", False),
        ("We have B and A for C.", True),
        ("If C, then A, and hence B.", True),
        ("We have B, and so A, where C.", True),
    ],
)
def test_a_condition_holds_only_for_the_claims_that_it_governs(steps, text, is_shared):
    for letter, formula in {"A": r"$x^2 \ge x$", "B": r"$x^3 \ge 0$", "C": r"$x \ge 1$"}.items():
        text = text.replace(letter, formula)
    found = {str(s.typed): s.context.statement(s.goal) for s in steps(text) if s.goal}
    assert str(found["x^2 >= x"]) in ("if x >= 1, then x^2 >= x", "1^2 >= 1")
    assert str(found["x^3 >= 0"]) == "if x >= 1, then " * is_shared + "x^3 >= 0"


def test_a_false_bound_on_a_symbol_set_by_cases_is_found(checked):
    text = r"Set $c = \min(1/2, t^2)$ if $u > 0$, and $c = 1/2$ if $u \le 0$. So $c \le %s$."
    assert [checked(text % bound)[-1].verdict for bound in (0.5, 0.45)] == ["proved", "suspect"]
