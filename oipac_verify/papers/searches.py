"""Asking the prover frugally: known evidence first, then short searches, then longer ones.

The cache holds evidence and never a verdict. The kernel checks that evidence again on each run, so
a stale or forged entry costs a search and decides nothing.
"""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.kernel.terms import Statement
from oipac_verify.prover.decide import DEFAULT_TIMEOUT, decide
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.journal import Journal
from oipac_verify.verifier.proof.verdicts import Decision, replay

__all__ = ["SHARED_SECONDS", "Searches", "cache_path"]

SHARED_SECONDS = 60.0
"""The processor time that the longer searches share, unless the user gives each a limit."""

_SHORT_SECONDS = 0.6
_MAX_CACHE_BYTES = 2**24


def cache_path(paper: PathLike) -> Path:
    """Where a paper's evidence is kept: in the user's own cache, never beside the paper."""
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    name = hashlib.sha256(os.fsencode(os.path.realpath(paper))).hexdigest()[:32]
    return Path(folder) / "oipac" / f"{name}.journal"


class Searches:
    """Decides statements. `searched` holds those that were not settled by known evidence."""

    def __init__(self, timeout: float | None, cache: Path | None) -> None:
        self.timeout, self.searched = timeout, set[Statement]()
        self._spent: dict[Statement, float] = {}
        self._journal: Journal | None = None
        if cache is not None:
            # A cache that cannot be used only makes the next run slower.
            with suppress(OSError, InputError):
                cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                if cache.exists() and cache.stat().st_size > _MAX_CACHE_BYTES:
                    cache.unlink()
                self._journal = Journal(cache)

    def briefly(self, hints: Mapping[Statement, Any]) -> dict[Statement, Decision]:
        """The kernel's judgements after short searches. A hint is evidence to try first, or None.

        These only settle the easy statements early, so that the others can share the time.
        """
        evidence = {}
        for statement, hint in hints.items():
            stored = self._stored(statement)
            if isinstance(stored.get("failed"), float):
                self._spent[statement] = stored["failed"]
            if known := stored.get("evidence") or hint:
                evidence[statement] = known
        limit = self.timeout or DEFAULT_TIMEOUT
        replayed = zip(evidence, replay(list(evidence.items()), limit), strict=True)
        found = {s: d for s, d in replayed if d.judgement.verdict != "unknown"}
        found |= self._search([s for s in hints if s not in found], min(limit, _SHORT_SECONDS))
        nothing = Decision(Judgement("unknown", "an earlier run found no proof in the same time"))
        return {statement: found.get(statement, nothing) for statement in hints}

    def at_length(self, statements: Sequence[Statement], part: float) -> dict[Statement, Decision]:
        """The judgements of longer searches, which share this `part` of `SHARED_SECONDS`.

        A statement has one such search, whatever its share was then, unless the user gives a limit.
        """
        left = [s for s in statements if self.timeout or self._spent.get(s, 0) <= _SHORT_SECONDS]
        share = min(DEFAULT_TIMEOUT, part * SHARED_SECONDS / max(len(left), 1))
        return self._search(left, self.timeout or share)

    def _search(self, statements: Sequence[Statement], seconds: float) -> dict[Statement, Decision]:
        """Search on those statements that have not already failed in about as long."""
        fresh = [s for s in statements if 1.5 * self._spent.get(s, 0) < seconds]
        self.searched.update(fresh)
        self._spent |= dict.fromkeys(fresh, seconds)
        found = dict(zip(fresh, decide(fresh, seconds), strict=True))
        for statement, decision in found.items():
            failed = decision.judgement.verdict == "unknown"
            if self._journal and not decision.crashed:
                entry = {"failed": float(seconds)} if failed else {"evidence": decision.evidence}
                with suppress(InputError):
                    self._journal.add(_key(statement), entry)
        return found

    def _stored(self, statement: Statement) -> dict[str, Any]:
        entry = self._journal and self._journal.get(_key(statement))
        return entry if isinstance(entry, dict) else {}


def _key(statement: Statement) -> str:
    return f"{statement.variables} {statement}"
