"""``oipac prove``"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from oipac_verify.cli import claim_options, options
from oipac_verify.errors import InputError

__all__ = ["command"]


def command(
    claims: Annotated[
        list[str], typer.Argument(help='Claim files, or a claim such as "log(x) <= x - 1".')
    ],
    assume: claim_options.Assume = None,
    integers: claim_options.Integers = None,
    reals: claim_options.Reals = None,
    settings: claim_options.Settings = None,
    only: claim_options.Only = None,
    timeout: claim_options.Timeout = 5,
    allow_assumed: claim_options.AllowAssumed = False,
    check_expected: Annotated[
        bool, typer.Option("--check-expected", help="Pass if the verdicts are those expected.")
    ] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Show each proof's steps.")] = False,
    table: Annotated[
        Literal["markdown", "latex"] | None, typer.Option(help="Print a table for a report.")
    ] = None,
    smt2: Annotated[Path | None, typer.Option(help="A folder for the z3 obligations.")] = None,
    output: options.Output = None,
    as_json: options.AsJson = False,
) -> None:
    """Prove or refute inequalities; -o saves the proofs as a certificate.

    Put -- before a claim that starts with a minus sign.
    """
    from oipac_verify.prover.prove import prove
    from oipac_verify.report.kinds.claims import results_text

    if table and (as_json or steps):
        raise InputError("--table cannot be combined with --json or --steps")
    claim_options.check_certificate_path(output, claims)
    results = prove(
        claims,
        assume=assume or (),
        variables=claim_options.variables(integers, reals),
        constants=claim_options.settings(settings),
        only=claim_options.listed(only),
        timeout=timeout,
        allow_assumed=allow_assumed,
        check_expected=check_expected,
        smt2=smt2,
    )
    if as_json:
        options.print_json(results.to_json(steps=steps))
    else:
        print(results.table(table) if table else results_text(results, steps=steps))
    if output:
        claim_options.save(results.certificate, output)
    raise typer.Exit(results.exit_code)
