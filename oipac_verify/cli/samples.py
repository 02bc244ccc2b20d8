"""``oipac samples``"""

from typing import Annotated, TypedDict, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish, name_files
from oipac_verify.cli.parameters import Option

__all__ = ["command"]


class _Options(TypedDict, total=False):
    hypotheses: Annotated[
        str, Option(metavar="N", help="The size of a finite class: 1000, 1e6, 2^20.")
    ]
    vc_dimension: Annotated[int, Option(metavar="D", help="The VC dimension, in place of a size.")]
    best_risk: Annotated[str, Option(metavar="NUMBER", help="A bound on L*, for a VC class.")]
    epsilon: Annotated[str, Option(metavar="NUMBER", help="The risk allowed above the best.")]
    delta: Annotated[str, Option(metavar="NUMBER", help="The probability that a bound may fail.")]
    samples: Annotated[str, Option(metavar="M", help="The sample size.")]
    require: options.Require
    claimed_accuracy: options.ClaimedAccuracy
    expected: Annotated[str, Option(metavar="NUMBER", help="The required metric's true value.")]
    power: Annotated[
        str, Option(metavar="NUMBER", help="The chance that the audit succeeds; by default 0.8.")
    ]
    output: options.Output


def command(as_json: options.AsJson = False, **given: Unpack[_Options]) -> None:
    """Solve for the sample size, the accuracy or the confidence.

    Give two of --samples, --epsilon and --delta; with only one, delta is 0.05. Or plan the test
    set of an audit, with --require and --expected.
    """
    from oipac_verify.auditing.planning import samples

    result = samples(**given)
    name_files(given.get("output"))
    finish(result, as_json)
