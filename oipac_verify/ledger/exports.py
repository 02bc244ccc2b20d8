"""The ledgers' z3 obligations as one SMT-LIB file, and cvc5's second opinion on them."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import z3

from oipac_verify.errors import InputError
from oipac_verify.ledger.check import DEFAULT_TIMEOUT
from oipac_verify.prover.prove import prove
from oipac_verify.runtime.files import PathLike, read_text
from oipac_verify.runtime.output import write_text
from oipac_verify.runtime.pool import Failure, run_limited
from oipac_verify.specification.claims.ledgers import LEDGERS, own_steps, shipped

__all__ = ["Opinion", "cvc5_answer", "export", "is_current", "replay"]

_HEADER = "; z3 found each script unsatisfiable. Seal of the ledgers and the scripts: "
_END = "(reset)\n"
_LINEAR = "(set-logic QF_LRA)"
_MAX_BYTES = 2**24
_WORDS = {"sat": "DISAGREES", "error": "UNREADABLE", "unknown": "undecided"}


@dataclass(frozen=True)
class Opinion:
    """cvc5's answer on each script, by label, and whether the file is of the present ledgers."""

    answers: dict[str, str]
    is_current: bool

    @property
    def exit_code(self) -> int:
        """1 for a disagreement, a faulty script or a stale file; 3 if nothing was confirmed."""
        if not self.is_current or {"sat", "error"} & set(self.answers.values()):
            return 1
        return 0 if "unsat" in self.answers.values() else 3

    def __str__(self) -> str:
        lines = [
            f"{_WORDS[answer]}  {label}"
            for label, answer in self.answers.items()
            if answer != "unsat"
        ]
        if not self.is_current:
            lines.append("STALE  the ledgers or the scripts have changed since the export")
        counts = Counter(self.answers.values())
        lines.append(
            f"cvc5 confirms {counts['unsat']} of {len(self.answers)} obligations, "
            f"disagrees on {counts['sat']} and leaves {counts['unknown']} undecided"
        )
        return "\n".join(lines)


def export(path: PathLike, ledgers: Sequence[str] = LEDGERS) -> int:
    """Prove the ledgers, write each distinct script once, and return their number.

    Raises InputError, and writes nothing, unless every step is proved or assumed.
    """
    labels: dict[str, str] = {}
    for name in ledgers:
        results = prove(shipped(name).file, timeout=DEFAULT_TIMEOUT, allow_assumed=True)
        if not results:
            raise InputError(f"the ledger {name} is not proved: {results.tally}")
        for result in results:
            for part, decision in result.decisions.items():
                for step, script in decision.judgement.obligations:
                    labels.setdefault(_trimmed(script), f"{name}, {result.id}, {part}, step {step}")
    body = "".join(f"; {label}\n{script}{_END}" for script, label in labels.items())
    write_text(path, f"{_HEADER}{_seal(body, ledgers)}\n{body}")
    return len(labels)


def is_current(text: str, ledgers: Sequence[str] = LEDGERS) -> bool:
    """Whether the text is an export of the ledgers as they are now, and is whole."""
    header, _, body = text.partition("\n")
    return header == _HEADER + _seal(body, ledgers)


def replay(path: PathLike, ledgers: Sequence[str] = LEDGERS, *, seconds: float = 2) -> Opinion:
    """Put each exported script to cvc5, for at most `seconds` each."""
    text = read_text(path, limit=_MAX_BYTES)
    entries = filter(None, text.partition("\n")[2].split(_END))
    scripts = dict(entry.removeprefix("; ").partition("\n")[::2] for entry in entries)
    calls = [(script, seconds) for script in scripts.values()]
    found = run_limited(
        f"{__name__}:cvc5_answer", calls, seconds=seconds + 1, description="replaying"
    )
    answers = ["unknown" if isinstance(answer, Failure) else answer for answer in found]
    return Opinion(dict(zip(scripts, answers, strict=True)), is_current(text, ledgers))


def cvc5_answer(script: str, seconds: float) -> str:
    """One of "unsat", "sat", "unknown" and "error", for a script with one check-sat."""
    import cvc5

    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("tlimit-per", str(round(1000 * seconds)))
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    printed = ""
    try:
        while not (command := parser.nextCommand()).isNull():
            printed += command.invoke(solver, symbols)
    except RuntimeError:
        return "error"
    answer = printed.strip().partition(" ")[0]
    return answer if answer in ("unsat", "sat", "unknown") else "error"


def _trimmed(script: str) -> str:
    """A linear script without what z3 did not need. If that is unsatisfiable, so is the whole.

    Most such scripts show a term to be defined, from one or two of dozens of assertions. With
    their symbols numbered afresh, many of them become the same.
    """
    if not script.startswith(_LINEAR):
        return script
    assertions = [line for line in script.splitlines() if line.startswith("(assert ")]
    parsed, solver = list(z3.parse_smt2_string(script)), z3.SimpleSolver()
    solver.check(*parsed)
    needed = {item.get_id() for item in solver.unsat_core()}
    kept = [line for line, item in zip(assertions, parsed, strict=True) if item.get_id() in needed]
    names: dict[str, str] = {}
    text = re.sub(
        r"\bv\d+\b", lambda old: names.setdefault(old[0], f"v{len(names)}"), "\n".join(kept)
    )
    declarations = [f"(declare-const {name} Real)" for name in names.values()]
    return "\n".join([_LINEAR, *declarations, text, "(check-sat)", ""])


def _seal(body: str, ledgers: Sequence[str]) -> str:
    """A digest of the scripts and of the statements that they helped to prove.

    The search may find other proofs on another machine, so fresh scripts cannot be compared.
    """
    statements = (
        f"{step} {part} {item.statement.variables} {item.statement}"
        for theory in map(shipped, ledgers)
        for step in own_steps(theory)
        for part, item in theory.obligations(step).items()
    )
    return hashlib.sha256("\n".join([*statements, body]).encode()).hexdigest()
