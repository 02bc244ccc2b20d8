"""What `prove` and `tighten` take: claim files, or a claim typed on the spot."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from oipac_verify.errors import InputError
from oipac_verify.formats.claims import Claim, ClaimFile, lines, read_claims
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.prover.latex.pasted import is_latex, translate
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational

__all__ = ["Source", "is_typed_claim", "read_sources"]

Source: TypeAlias = ClaimFile | PathLike
"""A claim file, its path, or the text of one claim."""


def is_typed_claim(source: Source) -> bool:
    """Whether a source is text with a relation in it, and not the name of a claim file."""
    return (
        isinstance(source, str)
        and re.search(r"[<>=≤≥≠]|\\(le|ge|ne|leq|geq|neq|[lg]eqslant|lt|gt)(?![a-z])", source)
        is not None
        and not source.lower().endswith(".toml")
        and not os.path.exists(source)  # noqa: PTH110 (Path.exists raises on a long name)
    )


def read_sources(
    sources: Sequence[Source],
    assume: str | Iterable[str],
    variables: Mapping[str, str],
    constants: Mapping[str, Rational],
) -> list[ClaimFile]:
    """Each source as a claim file, with those of `constants` that it has."""
    if not sources:
        raise InputError("there is nothing to prove: give a claim file or a claim")
    assumptions = lines(assume if isinstance(assume, str) else tuple(assume))
    typed = [str(source) for source in sources if is_typed_claim(source)]
    if typed and len(typed) < len(sources):
        raise InputError("give either claim files or typed claims, not both")
    if typed:
        return [_typed_file(typed, assumptions, variables, constants)]
    if assumptions or variables:
        raise InputError("assumptions and variables go with a typed claim; a file holds its own")
    files = [s if isinstance(s, ClaimFile) else read_claims(s) for s in sources]
    known = {name for file in files for name in file.constants}
    if unknown := constants.keys() - known:
        names = ", ".join(sorted(known)) or "none"
        raise InputError(f"there is no constant {min(unknown)!r}; the constants are: {names}")
    return [
        file.with_constants({k: v for k, v in constants.items() if k in file.constants})
        for file in files
    ]


def _typed_file(
    goals: Sequence[str],
    assume: tuple[str, ...],
    variables: Mapping[str, str],
    constants: Mapping[str, Rational],
) -> ClaimFile:
    """A file of these claims, in which every undeclared name is a real variable."""
    claims, seen = [], set()
    for position, show in enumerate(goals, 1):
        given, counters = assume, frozenset[str]()
        if any(map(is_latex, (*assume, show))):
            show, given, counters = translate(show, assume)
        texts = (*given, show)
        names = {name for text in texts for c in parse_comparisons(text) for name in c.variables}
        # The parser reads e and pi as the constants unless it is told that they are variables.
        names |= variables.keys() & {"e", "pi", "π"}
        seen |= names
        declared = dict.fromkeys(counters, "integer") | dict(variables)
        sorts = {name: declared.get(name, "real") for name in sorted(names - constants.keys())}
        name = "claim" if len(goals) == 1 else f"claim-{position}"
        claims.append(Claim(id=name, vars=sorts, assume=given, show=show))
    if unused := (variables.keys() | constants.keys()) - seen:
        raise InputError(f"{min(unused)} does not occur in the claim")
    return ClaimFile(constants={k: str(v) for k, v in constants.items()}, claims=tuple(claims))
