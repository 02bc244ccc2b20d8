"""``oipac constants``"""

from typing import Annotated, TypedDict, Unpack

from oipac_verify.cli import claim_options, options
from oipac_verify.cli.answers import finish, name_files
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


class _Options(TypedDict, total=False):
    changes: claim_options.Settings
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="The time limit for each claim; by default 20.")
    ]
    smt2: options.Smt2


def command(
    ledger: Annotated[
        str,
        Argument(
            help="paper (the default), bagging, bagging-paper, improved, direct, gibbs, lecture, or"
            " a .toml file."
        ),
    ] = "paper",
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Check a ledger's arithmetic, and show each constant's stated and best value.

    Exit code 0 says nothing about the steps listed as assumed.
    --set width=30 changes the 60 of (4) and derives what depends on it. -o saves the proofs.
    """
    from oipac_verify.ledger.check import constants

    found = constants(ledger, output=output, **given)
    name_files(output)
    finish(found, as_json, verbose=verbose)
