"""Files, macros and Markdown."""

import os

import pytest

from oipac_verify import InputError, LimitError, check
from oipac_verify.prover.latex import macros


def goals(steps):
    return [str(step.goal) for step in steps if step.goal]


def test_inputs_are_followed_and_each_sign_keeps_its_place(paper, steps):
    paper("\n\\begin{align}\n a\n &\\le \\half{b} \\\\\n &< c\n\\end{align}", "parts/one.tex")
    paper(r"\newcommand{\half}[1]{\frac{#1}{2}}", "own.sty")
    found = steps(r"\documentclass{x}\usepackage{own}\begin{document}\input{parts/one}")
    assert [(os.path.basename(s.file), s.line) for s in found] == [("one.tex", 4), ("one.tex", 5)]  # noqa: PTH119
    assert goals(found) == ["a <= b/2", "b/2 < c"]


def test_a_part_borrows_the_macros_of_the_file_that_inputs_it(paper, steps):
    paper(r"\def\two{2}\begin{document}\input{part}\end{document}", "main.tex")
    assert goals(steps(r"$\two < 3$", "part.tex")) == ["2 < 3"]


@pytest.mark.parametrize("name", ["../outside", "link", "absent"])
def test_an_input_outside_the_folder_is_not_opened(tmp_path, paper, steps, name):
    outside = paper("$1 < 7$", "outside.tex")
    paper("", "in/other.tex")
    if os.name == "posix":
        (tmp_path / "in" / "link.tex").symlink_to(outside)
    (step,) = steps(rf"\input{{{name}}}", "in/paper.tex")
    assert step.verdict == "unread" and "no file inside the paper's folder" in step.reason


def test_a_file_that_inputs_itself_is_read_once(steps):
    found = steps(r"$1 < 2$ \input{paper}")
    assert goals(found) == ["1 < 2"] and any("inputs itself" in step.reason for step in found)


@pytest.mark.parametrize(
    ("definition", "use", "meaning"),
    [
        (r"\newcommand{\p}[2][2]{#2^{#1}}", r"$\p{x} < \p[3]{x}$", "x^2 < x^3"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}", r"\be a < b \ee", "a < b"),
        (r"\newenvironment{eq}{\[}{\]}", r"\begin{eq} a < b \end{eq}", "a < b"),
        (r"\DeclarePairedDelimiter\fl{\lfloor}{\rfloor}", r"$\fl*{x} \le x$", "floor(x) <= x"),
        (r"\NewDocumentCommand\p{m o}{#1\IfValueT{#2}{^#2}}", r"$\p{x} < \p{x}[3]$", "x < x^3"),
        (r"\def\p#1{\ifthenelse{\equal{#1}{}}{x}{x_#1}}", r"$\p{} < \p{i}$", "x < x_i"),
        (r"\let\old\sqrt\renewcommand{\root}{\old}", r"$\root{x} < 1$", "sqrt(x) < 1"),
        (r"\newcommand\c{1}\renewcommand\c{2}\providecommand\c{3}", r"$\c < 5$", "2 < 5"),
    ],
)
def test_macros_are_expanded(steps, definition, use, meaning):
    assert goals(steps(definition + use)) == [meaning]


def test_an_endless_macro_costs_only_its_own_formula(steps):
    endless, other = steps(r"\def\a{x\a} $\a < 1$ and $1 < 2$")
    assert endless.reason == "a macro in it expands past the limit" and str(other.goal) == "1 < 2"


def test_a_paper_that_grows_past_the_limit_is_refused(steps, monkeypatch):
    monkeypatch.setattr(macros, "MAX_TOKENS", 1000)
    with pytest.raises(LimitError, match="passes the limit of 1,000 tokens"):
        steps(r"\def\a{0123456789}" + r"\a" * 200)


@pytest.mark.parametrize("body", [r"\input{\a}", r"\ifthenelse{\equal{\a}{}}{1}{2}"])
def test_a_macro_that_needs_its_own_expansion_is_refused(steps, body):
    with pytest.raises(LimitError, match="uses itself"):
        steps(rf"\def\a{{{body}}} \a")


def test_text_that_is_not_printed_is_not_read(steps):
    text = r"""$0 < 0$ \begin{document} % $1 < 0$
    \iffalse $2 < 0$ \fi \begin{verbatim} $3 < 0$ \end{verbatim} \verb|$4 < 0$| costs \$5.
    $1 < 2$ \end{document} $6 < 0$"""
    assert goals(steps(text)) == ["1 < 2"]


def test_an_unclosed_formula_is_unread(steps):
    assert "never closed" in steps("So $1 < 2.\n\nThen $2 < 3$.")[0].reason


def test_markdown_has_lemmas_proofs_and_joined_displays(steps):
    text = """It costs $5 and is 10% off: `$1 < 0$`.

```
$2 < 0$
```

**Lemma 1.** Let $x > 0$.

*Proof.* We have

$$2x > x$$ (1)

$$> x/2.$$ ∎

So $x < 3$."""
    found = [step for step in steps(text, "note.md") if step.goal]
    assert [(s.line, str(s.context.statement(s.goal))) for s in found] == [
        (11, "if x > 0, then 2*x > x"),
        (13, "if x > 0, then x > x/2"),
        (15, "x < 3"),
    ]


@pytest.mark.parametrize(
    ("text", "message"), [("Only words.", "no formula"), ("%PDF-1.5", "is a PDF")]
)
def test_a_file_with_nothing_to_check_is_refused(paper, text, message):
    with pytest.raises(InputError, match=message):
        check(paper(text))


def test_a_byte_that_is_not_utf8_costs_only_its_own_formula(tmp_path):
    path = tmp_path / "old.tex"
    path.write_bytes("% Rényi\r\n$1 < 2$ and $3 < 2 × 2$".encode("latin-1"))
    assert [(step.line, step.verdict) for step in check(path)] == [(2, "proved"), (2, "unread")]
    path.write_text("$1 < 2$", "utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        check(path)


def test_huge_and_broken_formulas_are_refused(steps):
    assert "more than 20,000 characters" in steps("$" + "x+" * 10_001 + "x < 1$")[0].reason
    with pytest.raises(LimitError, match="over 100 formulas that are never closed"):
        steps(r"\[" * 101)
