"""A claim's proof as lines of text, as blocks for a notebook, and as LaTeX."""

from collections.abc import Iterator, Sequence

from oipac_verify.errors import UndecidedError
from oipac_verify.report.blocks import Block
from oipac_verify.report.figures.formulas import Sentence, in_words, statement_sentence
from oipac_verify.report.kinds.claims_table import latex_sentence, latex_text, remarks
from oipac_verify.specification.claims.links import MAIN
from oipac_verify.verifier.proof.verdicts import ClaimReport

__all__ = ["latex_document", "proof_blocks", "proof_lines"]

_FOLDED = "The kernel also checked that every term is defined, and the other side conditions."
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex}
\begin{document}
\raggedright"""


def proof_lines(result: ClaimReport) -> list[str]:
    """The idea and the numbered steps; nothing unless the claim is proved."""
    return ["".join(map(str, line)) for line in _proof(result)]


def proof_blocks(result: ClaimReport) -> list[Block]:
    """The same, with its formulas ready to be typeset."""
    return [line if isinstance(line, str) else in_words(line) for line in _proof(result)]


def latex_document(results: Sequence[ClaimReport]) -> str:
    """A document with each claim, its verdict and its proof. The body needs only amsmath."""
    paragraphs = [_PREAMBLE]
    for result in results:
        source = f" ({result.claim.source})" if result.claim.source else ""
        paragraphs.append(rf"\medskip\textbf{{Claim {latex_text(result.id + source)}.}}")
        if result.statement is None:
            paragraphs.append(latex_text(result.text))
        else:
            sentence = statement_sentence(result.statement, result.claim.vars)
            paragraphs.append(latex_sentence((*sentence, ".")))
        verdict = f"This claim is {'; '.join(filter(None, (result.verdict, remarks(result))))}."
        paragraphs.append(r"\textit{Proof.}" if result else rf"\textbf{{{latex_text(verdict)}}}")
        paragraphs += (latex_sentence((x,) if isinstance(x, str) else x) for x in _proof(result))
    return "\n\n".join([*paragraphs, r"\end{document}"])


def _proof(result: ClaimReport) -> Iterator[str | Sentence]:
    """Lines that may hold a user's text are plain strings; the others are ours, with formulas."""
    from oipac_verify.report.proofs.narrative import narrate

    main = result.decisions.get(MAIN)
    if result.verdict != "proved" or main is None or main.statement is None:
        return
    try:
        story = narrate(main.statement, main.evidence)
    except (UndecidedError, RecursionError):
        yield from result.checked_steps()
        return
    yield story.idea
    for use in result.claim.links:
        values = ", ".join(f"{name} = {value}" for name, value in use.values.items())
        yield f"It may use {use.claim}{f', with {values}' * bool(values)}."
    yield from ((f"{label} ", *sentence) for label, sentence in story.steps)
    yield _FOLDED
