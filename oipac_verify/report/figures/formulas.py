"""The proof kernel's comparisons as formulas."""

from collections.abc import Sequence

from oipac_verify.kernel.printing import to_latex
from oipac_verify.kernel.terms import Comparison
from oipac_verify.report.blocks import Formula

__all__ = ["typeset"]

_LARGEST_TYPESET = 400
_DEEPEST_TYPESET = 30


def typeset(comparisons: Sequence[Comparison], lead: str = "") -> Formula | str:
    """The comparisons in a row, joined where they form a chain; as plain text if they are huge.

    `lead` is a word of ours to put first.

    >>> from oipac_verify.kernel.syntax import parse_comparisons
    >>> typeset(parse_comparisons("0 < delta < 1")).text
    '0 < delta < 1'
    """
    text, latex, previous = "", "", None
    for item in comparisons:
        words, markup = str(item), to_latex(item)
        if item.left is previous:
            text += words.removeprefix(str(item.left))
            latex += markup.removeprefix(to_latex(item.left))
        else:
            text += f", {words}" if text else words
            latex += rf", \quad {markup}" if latex else markup
        previous = item.right
    sides = [side for item in comparisons for side in item.sides]
    huge = any(side.size > _LARGEST_TYPESET or side.depth > _DEEPEST_TYPESET for side in sides)
    if lead:
        text, latex = f"{lead} {text}", rf"\text{{{lead} }} {latex}"
    # In italics, a word would look like a product of its letters.
    return text if huge else Formula(text, latex.replace(r"\mathit", r"\mathrm"))
