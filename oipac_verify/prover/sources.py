"""What `prove` and `tighten` take: claim files, or a claim typed on the spot."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeGuard, cast

from oipac_verify.errors import InputError
from oipac_verify.formats.claims import Claim, ClaimFile, read_claims
from oipac_verify.kernel.printing import is_greek
from oipac_verify.kernel.syntax import parse_comparisons
from oipac_verify.prover.latex import is_latex
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.numbers import Rational

__all__ = ["Assumptions", "Source", "is_typed_claim", "read_sources", "refuse_typos"]

_LONGEST_TYPO = 12
_APPLIED = "(sqrt|log|ln|exp|abs|sinh?|cosh?|tanh?)(.+)"


class Symbolic(Protocol):
    """A relation of sympy's, or And, Or or Not of some."""

    @property
    def free_symbols(self) -> Any:
        """The symbols in it."""


Source: TypeAlias = ClaimFile | PathLike | Symbolic
"""A claim file, its path, or one claim as text or from sympy."""
Assumptions: TypeAlias = str | Symbolic | Iterable[str | Symbolic]


def _is_symbolic(source: object) -> TypeGuard[Symbolic]:
    return hasattr(source, "free_symbols")


def is_typed_claim(source: Source) -> bool:
    """Whether a source is one claim: from sympy, or text with a relation that names no file."""
    return _is_symbolic(source) or (
        isinstance(source, str)
        and re.search(
            r"[<>=≤≥≠∈]|\sin\s*[(\[]|\\(le|ge|ne|leq|geq|neq|[lg]eqslant|lt|gt)(?![a-z])", source
        )
        is not None
        and not source.lower().endswith(".toml")
        and not os.path.exists(source)  # noqa: PTH110 (Path.exists raises on a long name)
    )


def read_sources(
    sources: Sequence[Source],
    assume: Assumptions,
    variables: Mapping[str, str],
    constants: Mapping[str, Rational],
) -> list[ClaimFile]:
    """Each source as a claim file, with those of `constants` that it has."""
    if not sources:
        raise InputError("there is nothing to prove: give a claim file or a claim")
    given = (
        [assume] if isinstance(assume, str) or not isinstance(assume, Iterable) else list(assume)
    )
    claims = [source for source in sources if is_typed_claim(source)]
    if any(isinstance(item, bool) for item in (*sources, *given)):
        raise InputError("Python has already decided a comparison; with sympy, write Eq(a, b)")
    assumptions, typed = (tuple(map(_text, items)) for items in (given, claims))
    if symbolic := list(filter(_is_symbolic, (*claims, *given))):
        from oipac_verify.prover.symbolic import declarations

        sorts, signs = declarations(symbolic)
        variables, assumptions = {**sorts, **variables}, (*signs, *assumptions)
    if typed and len(typed) < len(sources):
        raise InputError("give either claim files or typed claims, not both")
    if typed:
        return [_typed_file(typed, assumptions, variables, constants)]
    if assumptions or variables:
        raise InputError("assumptions and variables go with a typed claim; a file holds its own")
    files = [s if isinstance(s, ClaimFile) else read_claims(cast(PathLike, s)) for s in sources]
    known = {name for file in files for name in file.constants}
    if unknown := constants.keys() - known:
        names = ", ".join(sorted(known)) or "none"
        raise InputError(f"there is no constant {min(unknown)!r}; the constants are: {names}")
    return [
        file.with_constants({k: v for k, v in constants.items() if k in file.constants})
        for file in files
    ]


def _text(item: object) -> str:
    if not _is_symbolic(item):
        return str(item)
    from oipac_verify.prover.symbolic import comparison_from_sympy

    return str(comparison_from_sympy(item))


def _factors(name: str, others: Collection[str]) -> list[str] | None:
    """The other names, if any, that spell this one when written side by side."""
    for first in sorted(other for other in others if name.startswith(other)):
        rest = _factors(name.removeprefix(first), others) if first != name else []
        if rest is not None:
            return [first, *rest]
    return None


def refuse_typos(claim: Claim, declared: Collection[str]) -> None:
    """Raise InputError if a typed claim that failed has a name such as ab, beside a and b."""
    for name in (name for name in claim.vars if name not in declared and not is_greek(name)):
        others = claim.vars.keys() - {name}
        if len(name) <= _LONGEST_TYPO and (factors := _factors(name, others)):
            meant = "*".join(factors)
        elif (call := re.fullmatch(_APPLIED, name)) and call[2] in others:
            meant = f"{call[1]}({call[2]})"
        else:
            continue
        raise InputError(
            f"{name} was read as one more variable, and then the claim fails. Did you mean "
            f"{meant}? If it is a variable, declare it with --real"
        )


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
            from oipac_verify.prover.latex.pasted import translate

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
