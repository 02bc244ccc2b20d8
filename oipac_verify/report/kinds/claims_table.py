"""Verdicts on claims as a table for a referee's report, in Markdown or LaTeX."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from oipac_verify.errors import InputError
from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.terms import Comparison, variable
from oipac_verify.report.render.terminal import printable

if TYPE_CHECKING:
    from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["table"]

_HEADINGS = ("Claim", "Source", "Statement", "Verdict", "Remarks")
_WIDTHS = (0.12, 0.12, 0.36, 0.08, 0.18)
_LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    # Either would be read as an option of the line break before it.
    **{"[": "{[}", "*": "{*}"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "−": "$-$"},
}


def table(results: Sequence["ClaimReport"], style: str) -> str:
    """A row for each claim. The LaTeX form needs the package longtable."""
    if style == "markdown":
        rows = [_HEADINGS, ("---",) * len(_HEADINGS), *map(_markdown_row, results)]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if style == "latex":
        columns = "".join(rf"p{{{width}\linewidth}}" for width in _WIDTHS)
        return "\n".join(
            [
                rf"\begin{{longtable}}{{{columns}}}",
                rf"\hline {' & '.join(_HEADINGS)} \\ \hline \endhead",
                *(rf"{' & '.join(_latex_row(result))} \\" for result in results),
                r"\hline",
                r"\end{longtable}",
            ]
        )
    raise InputError(f"the table's style is {style!r}; choose 'markdown' or 'latex'")


def _remarks(result: "ClaimReport") -> str:
    remarks = [] if result.verdict in ("proved", "assumed") else [result.reason.split("\n")[0]]
    if result.rests_on:
        remarks.append(f"rests on the assumed {', '.join(result.rests_on)}")
    return "; ".join(remarks)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~@]|:(?=//)", r"\\\g<0>", _one_line(text))


def _markdown_row(result: "ClaimReport") -> tuple[str, ...]:
    # Our own printing of a statement holds neither a backtick nor a bar.
    statement = f"`{result.text}`" if result.statement else _markdown(result.text)
    verdict = result.verdict if result else f"**{result.verdict}**"
    name, source, remarks = map(_markdown, (result.id, result.claim.source, _remarks(result)))
    return name, source, statement, verdict, remarks


def _latex(text: str) -> str:
    return "".join(map(_latex_character, _one_line(text)))


def _latex_character(character: str) -> str:
    if "α" <= character <= "ω" or "Α" <= character <= "Ω":
        return f"${to_latex(variable(character))}$"
    return _LATEX_ESCAPES.get(character, character)


def _formulas(comparisons: Sequence[Comparison]) -> str:
    return ", ".join(f"${to_latex(comparison)}$" for comparison in comparisons)


def _latex_row(result: "ClaimReport") -> tuple[str, ...]:
    if (statement := result.statement) is None:
        text = _latex(result.text)
    else:
        integers = [f"${to_latex(variable(name))}$ whole" for name in sorted(statement.integers)]
        given = ", ".join(filter(None, (*integers, _formulas(statement.assumptions))))
        text = _formulas(statement.goals) + (f" for {given}" if given else "")
    verdict = result.verdict if result else rf"\textbf{{{result.verdict}}}"
    name, source, remarks = map(_latex, (result.id, result.claim.source, _remarks(result)))
    return name, source, text, verdict, remarks
