"""``oipac explain``"""

import sys
from pathlib import Path
from typing import Annotated, Unpack, cast

from oipac_verify.cli import options
from oipac_verify.cli.answers import print_json, say
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


def command(
    certificate: Annotated[Path, Argument(help="A certificate of any kind.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The .html page to write.")
    ] = None,
    show_rows: Annotated[
        bool, Option("--show-rows", help="Put a run's first rows on the page.")
    ] = False,
    data: Annotated[Path | None, Option(help="Your copy of the table.")] = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[options.Pins],
) -> None:
    """Verify a certificate and explain the outcome, as text or as one offline page.

    A forged or malformed certificate is explained too. The options and the exit code are those of
    oipac verify.
    """
    from oipac_verify.report.explain import explain, one_screen
    from oipac_verify.verifier.exit_codes import exit_code
    from oipac_verify.verifier.outcome import Report

    explanation = explain(certificate, output=output, show_rows=show_rows, data=data, **given)
    report = cast(Report, explanation.report)
    if as_json:
        print_json({"certificates": [report.to_json()]})
    else:
        print(explanation if verbose else report if output else one_screen(explanation, report))
        if output:
            say(f"wrote {output}: {report.verdict.upper()}")
        elif not verbose:
            say("  --verbose explains it in full, and -o FILE.html draws it.")
    sys.exit(exit_code([report]))
