"""What `tighten` found: the value that is proved, and the neighbour that fails."""

from typing import TYPE_CHECKING

from oipac_verify.report.blocks import Block, Checklist, Headline, Mark
from oipac_verify.report.kinds.claims import claim_blocks, headline, most_urgent, resting_on

if TYPE_CHECKING:
    from oipac_verify.prover.bracket import TightenResult

__all__ = ["summary"]

_MOST_CLAIMS = 4


def summary(bracket: "TightenResult", *, verbose: bool = False) -> list[Block]:
    """The conclusion, its two values, and the claims as they stand at the value proved."""
    name, values = bracket.name, bracket.to_json()
    claims = [] if bracket.proof is None else list(bracket.proof)
    rows = [("note", f"stated: {name} = {values['stated']}")] if values["stated"] else []
    if bracket.proved is not None:
        rests = f", which {resting_on(bracket.rests_on, verbose=verbose)}" * bool(bracket.rests_on)
        rows.append(("follows" if rests else "proved", f"{name} = {values['proved']}{rests}"))
    if bracket.refuted is not None:
        rows.append(("fails", f"{name} = {values['refuted']}: {bracket.claim}: {bracket.reason}"))
    if bracket.unknown:
        rows.append(("unknown", f"{name} = {', '.join(values['unknown'])}"))
    if bracket.crash:
        rows.append(("unknown", bracket.crash))
    top = headline(bracket.exit_code, claims, _conclusion(bracket))
    if not bracket.complete and bracket.exit_code == 3:
        top = Headline(Mark("unknown"), top.text)
    blocks: list[Block] = [top, Checklist([(Mark(word), text) for word, text in rows])]
    for result in claims if verbose else most_urgent(claims, _MOST_CLAIMS):
        blocks += claim_blocks(result, verbose=verbose)
    return blocks


def _conclusion(bracket: "TightenResult") -> str:
    name, values = bracket.name, bracket.to_json()
    if bracket.proved is None:
        return f"no value of {name} was proved"
    if bracket.refuted is None:
        return f"no value of {name} was found to fail"
    extreme = "low" if bracket.direction == "min" else "high"
    caveat = "" if bracket.complete else "; unknowns kept the bracket from closing"
    return f"{name} can be as {extreme} as {values['proved']}, but not {values['refuted']}{caveat}"
