"""A step as a claim, with names that a reader can follow, and claims as an editable file."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from oipac_verify.errors import OutputError
from oipac_verify.formats.claims import MAX_CLAIM_FILE_BYTES, Claim, ClaimFile, lines
from oipac_verify.kernel.functions import FUNCTIONS
from oipac_verify.kernel.terms import BINDERS, Comparison, Statement, Term, variable
from oipac_verify.prover.latex.notation import Notation
from oipac_verify.runtime.files import PathLike, read_text
from oipac_verify.runtime.output import check_output
from oipac_verify.specification.claims.links import Theory

__all__ = ["Wording", "check_claims_path", "claims_text"]

_HEADING = """\
# The steps of a paper, as `oipac check` read them. Correct any of them, then run `oipac prove` on
# this file. It calls a claim refuted even if the paper has an argument that was not read.
"""
_SEAL = "# Unedited: "


class Wording:
    """A `statement` with its final `names`, which depend on that statement alone.

    `terms` gives the LaTeX of each name that stands for an unread term.
    """

    def __init__(self, statement: Statement, notation: Notation) -> None:
        text, counts = f"{statement.goals[0]} {statement}", Counter[str]()
        first = {word: None for word in re.findall(r"\w+'*", text) if word in statement.names}
        self.names: dict[str, str] = {}
        self.terms: dict[str, str] = {}
        for name in first | dict.fromkeys(statement.names):
            symbol, new = notation.symbols.get(name), name
            if name.startswith("_"):
                kind = (symbol.kind or "symbol") if symbol else "index"
                counts[kind] += 1
                new = f"{kind}{counts[kind]}"
            hides = name in (*FUNCTIONS, *BINDERS) and f"{name}(" in text
            if hides or ("varepsilon" in name and name.replace("var", "", 1) in statement.names):
                new += "_"
            self.names[name] = new
            if symbol and (symbol.kind or new != name):
                self.terms[new] = symbol.latex
        self._renaming = {old: variable(new) for old, new in self.names.items()}
        renamed = statement.substitute(self._renaming)
        sorts = dict(statement.variables)
        variables = tuple((new, sorts[old]) for old, new in self.names.items())
        self.statement = Statement(variables, renamed.assumptions, renamed.goals)

    def text(self, part: Term | Comparison) -> str:
        """A part of the original statement, with the final names."""
        return str(part.substitute(self._renaming))

    def claim(self, name: str = "step", source: str = "") -> Claim:
        """The statement as it would be typed in a claim file."""
        return Claim(
            id=name,
            vars=dict(self.statement.variables),
            assume=tuple(map(str, self.statement.assumptions)),
            show=str(self.statement.goals[0]),
            source=source,
            note="; ".join(f"{name} is {latex}" for name, latex in self.terms.items()),
        )

    @cached_property
    def checked(self) -> Statement:
        """The statement as the verifier reads it from the claim. Raises InputError if it cannot."""
        return Theory(ClaimFile(claims=(self.claim(),))).statement("step")


def claims_text(claims: Iterable[Claim]) -> str:
    """The claims as TOML. A last line lets a later run see whether the file has been edited."""
    text = _HEADING
    for claim in claims:
        sorts = ", ".join(f"{_quoted(name)} = {_quoted(sort)}" for name, sort in claim.vars.items())
        given = ", ".join(map(_quoted, lines(claim.assume)))
        text += f"\n[[claim]]\nid = {_quoted(claim.id)}\nsource = {_quoted(claim.source)}\n"
        text += f"note = {_quoted(claim.note)}\n" if claim.note else ""
        text += f"vars = {{ {sorts} }}\n" if sorts else ""
        text += f"assume = [{given}]\n" if given else ""
        text += f"show = {_quoted(claim.show)}\n"
    return _sealed(text + "\n")


def _quoted(text: str) -> str:
    return json.dumps(re.sub("[\x7f\ud800-\udfff]", "?", text), ensure_ascii=False)


def _sealed(text: str) -> str:
    return f"{text}{_SEAL}{hashlib.sha256(text.encode()).hexdigest()[:16]}\n"


def check_claims_path(path: PathLike, *inputs: PathLike) -> None:
    """Refuse to replace any file but one that we wrote and that nobody has edited since."""
    check_output(path, *inputs)
    if os.path.isfile(path):  # noqa: PTH113 (is_file can raise)
        text = read_text(path, limit=MAX_CLAIM_FILE_BYTES)
        if text and text != _sealed(text.rpartition(_SEAL)[0]):
            raise OutputError(
                f"cannot write {path}: that would lose its edits; choose another name"
            )
