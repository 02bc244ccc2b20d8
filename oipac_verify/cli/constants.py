"""``oipac constants``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import claim_options, options

__all__ = ["command"]


def command(
    ledger: Annotated[
        str,
        typer.Argument(
            help="paper, bagging, bagging-paper, improved, direct, gibbs, lecture, or a .toml file."
        ),
    ] = "paper",
    settings: claim_options.Settings = None,
    timeout: claim_options.Timeout = 20,
    smt2: Annotated[Path | None, typer.Option(help="A folder for the z3 obligations.")] = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Check a ledger's arithmetic, and show each constant's stated and best value.

    Exit code 0 says nothing about the steps listed as assumed.
    --set width=30 changes the 60 of (4) and derives what depends on it. -o saves the proofs.
    """
    from oipac_verify.ledger.check import constants

    changes = claim_options.settings(settings)
    found = constants(ledger, changes=changes, timeout=timeout, smt2=smt2, output=output)
    if as_json:
        options.print_json(found.to_json())
    else:
        claim_options.show(found, verbose=verbose)
    claim_options.finish(found, output)
