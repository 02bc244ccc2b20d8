"""``oipac check``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish

__all__ = ["command"]


def command(
    paper: Annotated[Path, typer.Argument(help="A LaTeX file, or Markdown with $...$.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A page (.html), or a certificate of the proofs."),
    ] = None,
    claims: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Write the steps as a claim file.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(help="Seconds for each step; by default, at most 5.")
    ] = None,
    cache: Annotated[
        bool, typer.Option(help="Keep the evidence, so that only changed steps are searched again.")
    ] = True,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Check the inequalities in a paper's source, step by step."""
    from oipac_verify.papers.check import check

    result = check(paper, output=output, claims=claims, timeout=timeout, cache=cache)
    finish(result, as_json, verbose=verbose)
