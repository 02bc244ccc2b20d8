"""``oipac verify``"""

import sys
from pathlib import Path
from typing import Annotated, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish, print_json, say
from oipac_verify.cli.parameters import Argument, Option
from oipac_verify.errors import InputError

__all__ = ["command"]


class _Options(options.Pins, total=False):
    smt2: options.Smt2
    cluster: options.Cluster
    resume: Annotated[Path, Option(help="A file of finished verdicts, to continue a batch.")]


def command(
    certificates: Annotated[list[Path], Argument(help="Certificates, or folders of them.")],
    data: Annotated[
        Path | None,
        Option(help="Your copy of the table, or a folder with one named as each certificate."),
    ] = None,
    coq: Annotated[
        Path | None, Option(metavar="FILE.v", help="Also write a cube's claims for coqc to check.")
    ] = None,
    assignment: Annotated[
        Path | None, Option(help="Mark answers against this file of oipac exercises.")
    ] = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Check certificates of any kind, without the code that made them.

    The class, label, features and rows that you give are pins: the certificate must match them.
    """
    from oipac_verify.report.render.terminal import batch_text
    from oipac_verify.verifier.batch import verify_all
    from oipac_verify.verifier.exit_codes import exit_code

    if coq is not None:
        _export(certificates, coq, data)
    if assignment is not None:
        from oipac_verify.teaching.marks import mark

        finish(mark(certificates, assignment, data=data, **given), as_json, verbose=verbose)
    reports = verify_all(certificates, data=data, **given)
    if as_json:
        print_json({"certificates": [report.to_json() for report in reports]})
    else:
        print(batch_text(reports, verbose=verbose))
        if coq is not None:
            say(f"wrote {coq}; coqc checks the claims about the trace, but not its source")
    sys.exit(exit_code(reports))


def _export(certificates: list[Path], coq: Path, data: Path | None) -> None:
    from oipac_verify.runtime.output import check_output
    from oipac_verify.verifier.cube.coq import export_coq

    if len(certificates) > 1 or certificates[0].is_dir():
        raise InputError("--coq writes one file, so give it one certificate")
    check_output(coq, data)
    export_coq(certificates[0], coq)
