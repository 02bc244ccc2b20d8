"""Verdicts on claims as a table for a referee's report, in Markdown or LaTeX."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from oipac_verify.errors import InputError
from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.terms import Comparison, Term, variable
from oipac_verify.report.figures.formulas import Sentence, breakable, is_typeset, statement_sentence
from oipac_verify.report.kinds.claims import resting_on, word_for
from oipac_verify.report.render.terminal import printable

if TYPE_CHECKING:
    from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["latex_sentence", "latex_text", "remarks", "table"]

_HEADINGS = ("Claim", "Source", "Statement", "Verdict", "Remarks")
_WIDTHS = (0.12, 0.12, 0.36, 0.08, 0.18)
_LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    # Either would be read as an option of the line break before it.
    **{"[": "{[}", "*": "{*}"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "−": "$-$"},
    **{"√": r"$\surd$", "²": "$^2$", "∞": r"$\infty$", "·": r"$\cdot$", "×": r"$\times$"},
}
_ACCENTED = frozenset("àáâäãåçčèéêëěìíîïłñńòóôöõøőřśšùúûüűýžßæœ–—‘’“”§")


def table(results: Sequence["ClaimReport"], style: str) -> str:
    """A row for each claim. The LaTeX form needs the packages longtable and amsmath."""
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


def remarks(result: "ClaimReport") -> str:
    """Why a claim is not proved, and what it rests on."""
    found = [] if result.verdict in ("proved", "assumed") else [result.reason.split("\n")[0]]
    if result.rests_on:
        found.append(resting_on(result.rests_on, verbose=True))
    if result.cited and result.verdict == "proved":
        found.append(f"cites {', '.join(result.cited)}")
    return "; ".join(found)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~@]|:(?=//)", r"\\\g<0>", _one_line(text))


def _markdown_row(result: "ClaimReport") -> tuple[str, ...]:
    # Our own printing of a statement holds neither a backtick nor a bar.
    statement = f"`{result.text}`" if result.statement else _markdown(result.text)
    word = word_for(result.verdict, result.rests_on)
    verdict = word if result else f"**{word}**"
    name, source, remark = map(_markdown, (result.id, result.claim.source, remarks(result)))
    return name, source, statement, verdict, remark


def latex_text(text: str) -> str:
    """A user's text as LaTeX that prints it, and that pdflatex accepts with no further package."""
    return "".join(map(_latex_character, _one_line(text)))


def _latex_character(character: str) -> str:
    if "α" <= character <= "ω" or "Α" <= character <= "Ω":
        return f"${to_latex(variable(character))}$"
    if character.isascii() or character.lower() in _ACCENTED or character in _LATEX_ESCAPES:
        return _LATEX_ESCAPES.get(character, character)
    return f"{{[}}U+{ord(character):04X}]"


def latex_sentence(sentence: Sentence) -> str:
    """Words and formulas as a paragraph that LaTeX can break into lines."""
    return "".join(map(_latex_part, sentence))


def _latex_part(part: str | Term | Comparison) -> str:
    if isinstance(part, str):
        return "".join(map(_latex_character, printable(part).replace("\n", " ")))
    return f"${breakable(part)}$" if is_typeset(part) else latex_text(str(part))


def _latex_row(result: "ClaimReport") -> tuple[str, ...]:
    if result.statement is None:
        text = latex_text(result.text)
    else:
        text = latex_sentence(statement_sentence(result.statement, result.claim.vars))
    word = word_for(result.verdict, result.rests_on)
    verdict = word if result else rf"\textbf{{{word}}}"
    name, source, remark = map(latex_text, (result.id, result.claim.source, remarks(result)))
    return name, source, rf"\raggedright {text}", verdict, remark
