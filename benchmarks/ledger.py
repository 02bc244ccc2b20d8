"""The ledgers, beside z3 alone on the same steps."""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import z3

from benchmarks.harness import Row, run_command
from oipac_verify.kernel.sequent import Sequent
from oipac_verify.kernel.smtlib import Encoding
from oipac_verify.ledger.exports import export, replay
from oipac_verify.specification.claims.ledgers import LEDGERS, own_steps, shipped
from oipac_verify.specification.guarantees import guarantee

TITLE = "Ledgers of constants"
METHOD = (
    "Commands are timed whole: they prove every step, check that it is well posed, and bracket"
    " every constant. The alternative is z3's default solver on the steps' goals alone, on one"
    " core and at 1 s a goal, with exp and log left as unknown functions."
)


def z3_alone(name: str) -> str:
    theory, start, answers = shipped(name), time.perf_counter(), []
    for step in own_steps(theory):
        if not theory.claims[step].assumed:
            statement = theory.obligations(step)["claim"].statement
            for goal in statement.goals:
                sequent = Sequent(statement.assumptions, goal, statement.integers)
                solver = z3.Solver()
                solver.set(timeout=1000)
                solver.from_string(Encoding(sequent).script)
                answers.append(solver.check() == z3.unsat)
    return f"z3: {sum(answers)} of {len(answers)} goals, {time.perf_counter() - start:.1f} s"


def measure() -> Iterator[Row]:
    for arguments in [*([name] for name in LEDGERS), ["--set", "width=30"]]:
        usage = run_command("constants", *arguments)
        tally = re.findall(r"\d+ proved.*", usage.output)[-1]
        yield Row(
            f"`oipac constants {' '.join(arguments)}`",
            f"{usage}; {tally}",
            z3_alone("paper") if arguments == ["paper"] else "",
        )
    for name in ("improved", "direct", "bagging"):
        bound = guarantee(name)
        yield Row(
            f"Coefficients of `{name}`",
            f"{int(bound.root):,} and {int(bound.linear):,}",
            f"the paper: {int(guarantee('abstract').root):,}",
        )
    with TemporaryDirectory() as folder:
        export(scripts := Path(folder) / "obligations.smt2")
        start = time.perf_counter()
        opinion = replay(scripts)
    yield Row(
        "Second opinion",
        f"{str(opinion).splitlines()[-1]}; {time.perf_counter() - start:.0f} s",
    )
