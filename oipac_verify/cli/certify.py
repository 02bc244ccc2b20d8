"""``oipac certify``"""

from pathlib import Path
from typing import Annotated, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish, say
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


class _Options(options.Instance, total=False):
    hypotheses: options.Hypotheses
    points: options.Points
    trace: Annotated[Path, Option(help="A file of patterns such as ++--.")]
    seed: Annotated[int, Option(help="For a long table: the seed that draws the bags.")]
    bags: Annotated[int, Option(help="For a long table: an even number of bags; by default 128.")]
    cluster: options.Cluster


def command(
    table: Annotated[Path | None, Argument(help="A table with a row for each point.")] = None,
    *,
    output: Annotated[Path, Option("--output", "-o", help="The .json or .npz to write.")],
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Orient the cube of an instance, and certify its least bound.

    The bound is out(v) ≤ ρ + √(a²·d·ρ) + b·d. If no orientation meets the coefficients you fix,
    the certificate holds the cut that shows it, and the exit code is 1.

    Past 22 rows, give --label: (5), (6) and (11) are then certified for the table's own labels.
    """
    from oipac_verify.learner.certify import certify

    result = certify(table, output=output, **given)
    if not as_json:
        say(f"wrote {output}:")
    finish(result, as_json, verbose=verbose)
