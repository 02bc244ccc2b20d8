"""Sample sizes as plain text."""

from typing import TYPE_CHECKING

from oipac_verify.bounds.decimals import shown_above
from oipac_verify.report.render.columns import aligned
from oipac_verify.report.render.terminal import join_lines
from oipac_verify.verifier.samples import assumptions, facts, laws

if TYPE_CHECKING:
    from oipac_verify.auditing.planning import SamplesResult

__all__ = ["samples_text"]


def samples_text(found: "SamplesResult") -> str:
    """The question, a line for each law, and the assumptions."""
    question = found.certificate
    given = ", ".join(f"{name.replace('_', ' ')} = {v}" for name, v in facts(question).items())
    rows = [("law", str(question.unknown), "from")]
    for name, law in laws(question).items():
        answer = found[name]
        shown = f"{answer:,}" if isinstance(answer, int) else shown_above(answer)
        rows.append((name, shown + " VACUOUS" * (name in found.vacuous), law.formula))
    best = [f"the best bound is {found.best}"] * (found.best not in (None, *found.vacuous))
    return join_lines(
        [given, *aligned(rows), *best, *(f"assumed: {s}" for s in assumptions(question))]
    )
