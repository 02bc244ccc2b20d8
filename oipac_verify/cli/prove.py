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
    steps: Annotated[bool, typer.Option("--steps", help="Show each proof.")] = False,
    appendix: Annotated[
        bool, typer.Option("--appendix", help="Print the claims and proofs as a LaTeX document.")
    ] = False,
    table: Annotated[
        Literal["markdown", "latex"] | None, typer.Option(help="Print a table for a report.")
    ] = None,
    smt2: Annotated[Path | None, typer.Option(help="A folder for the z3 obligations.")] = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Prove or refute inequalities; -o saves the proofs as a certificate."""
    from oipac_verify.prover.prove import prove

    if (bool(table) + appendix + (as_json or steps)) > 1:
        raise InputError("--table and --appendix cannot be combined, nor with --json or --steps")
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
        output=output,
    )
    if as_json:
        options.print_json(results.to_json(steps=steps))
    elif table or appendix:
        print(results.table(table) if table else results.latex())
    else:
        claim_options.show(results, verbose=verbose, steps=steps)
    claim_options.finish(results, output)
