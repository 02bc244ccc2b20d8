"""``oipac check``"""

from pathlib import Path
from typing import Annotated

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


def command(
    paper: Annotated[Path, Argument(help="A LaTeX file, or Markdown with $...$.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A page (.html), or a certificate of the proofs."),
    ] = None,
    claims: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Write the steps as a claim file.")
    ] = None,
    timeout: Annotated[
        float | None, Option(help="Seconds for each step; by default, at most 5.")
    ] = None,
    cache: Annotated[
        bool,
        Option(
            "--cache/--no-cache",
            help="Keep the evidence, so that only changed steps are searched again; on by default.",
        ),
    ] = True,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Check the inequalities in a paper's source, step by step."""
    from oipac_verify.papers.check import check

    result = check(paper, output=output, claims=claims, timeout=timeout, cache=cache)
    finish(result, as_json, verbose=verbose)
