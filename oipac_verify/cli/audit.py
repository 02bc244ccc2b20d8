"""``oipac audit``"""

from pathlib import Path
from typing import Annotated, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish, name_files
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


class _Options(options.Question, total=False):
    claimed_accuracy: options.ClaimedAccuracy
    tried: Annotated[
        str, Option(metavar="N", help="All candidates tried, if the table shows only some.")
    ]
    output: options.Output


def command(
    table: Annotated[Path, Argument(help="Labels, and columns of predictions or scores.")],
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Bound a model's accuracy, recall, precision or false-positive rate.

    It picks the best of many models or thresholds, and pays for the choice. With a requirement,
    the exit code is 0 if the rows support it, 1 if they reject it, and 3 if they do neither.
    """
    from oipac_verify.auditing.selection import audit

    result = audit(table, **given)
    name_files(given.get("output"))
    finish(result, as_json, verbose=verbose)
