"""``oipac constants``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import claim_options, options

__all__ = ["command"]


def command(
    ledger: Annotated[
        str, typer.Argument(help="paper, improved, direct, gibbs, lecture, or a .toml claim file.")
    ] = "paper",
    settings: claim_options.Settings = None,
    timeout: claim_options.Timeout = 20,
    smt2: Annotated[Path | None, typer.Option(help="A folder for the z3 obligations.")] = None,
    output: options.Output = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a ledger's arithmetic, and show each constant's stated and best value.

    Exit code 0 says nothing about the steps listed as assumed.
    --set width=30 changes the 60 of (4) and derives what depends on it. -o saves the proofs.
    """
    from oipac_verify.ledger.check import constants

    claim_options.check_certificate_path(output, [ledger] if ledger.endswith(".toml") else [])
    found = constants(ledger, changes=claim_options.settings(settings), timeout=timeout, smt2=smt2)
    if as_json:
        options.print_json(found.to_json())
    else:
        print(found)
    if output:
        claim_options.save(found.certificate, output)
    raise typer.Exit(found.exit_code)
