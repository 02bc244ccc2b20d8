"""``oipac prove``"""

import sys
from typing import Annotated, Literal, Unpack

from oipac_verify.cli import claim_options, options
from oipac_verify.cli.answers import finish, name_files, print_json
from oipac_verify.cli.parameters import Argument, Option
from oipac_verify.errors import InputError

__all__ = ["command"]


class _Options(claim_options.Search, total=False):
    check_expected: Annotated[
        bool, Option("--check-expected", help="Pass if the verdicts are those expected.")
    ]
    smt2: options.Smt2
    only: claim_options.Only


def command(
    claims: Annotated[
        list[str], Argument(help='Claim files, or a claim such as "log(x) <= x - 1".')
    ],
    integers: claim_options.Integers = (),
    reals: claim_options.Reals = (),
    steps: Annotated[bool, Option("--steps", help="Show each proof.")] = False,
    appendix: Annotated[
        bool, Option("--appendix", help="Print the claims and proofs as a LaTeX document.")
    ] = False,
    table: Annotated[
        Literal["markdown", "latex"] | None, Option(help="Print a table for a report.")
    ] = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Prove or refute inequalities; -o saves the proofs as a certificate."""
    from oipac_verify.prover.prove import prove

    if (bool(table) + appendix + (as_json or steps)) > 1:
        raise InputError("--table and --appendix cannot be combined, nor with --json or --steps")
    variables = claim_options.variables(integers, reals)
    results = prove(claims, variables=variables, output=output, **given)
    name_files(output)
    if as_json:
        print_json(results.to_json(steps=steps))
    elif table or appendix:
        print(results.table(table) if table else results.latex())
    else:
        finish(results, as_json, verbose=verbose, steps=steps)
    sys.exit(results.exit_code)
