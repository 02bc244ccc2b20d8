"""``oipac samples``"""

from typing import Annotated

import typer

from oipac_verify.cli import options
from oipac_verify.cli.audit_options import ClaimedAccuracy, Require

__all__ = ["command"]


def command(
    hypotheses: Annotated[
        str | None, typer.Option(metavar="N", help="The size of a finite class: 1000, 1e6, 2^20.")
    ] = None,
    vc_dimension: Annotated[
        int | None, typer.Option(metavar="D", help="The VC dimension, in place of a size.")
    ] = None,
    best_risk: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="A bound on L*, for a VC class.")
    ] = None,
    epsilon: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="The risk allowed above the best.")
    ] = None,
    delta: options.Delta = None,
    samples: Annotated[str | None, typer.Option(metavar="M", help="The sample size.")] = None,
    require: Require = None,
    claimed_accuracy: ClaimedAccuracy = None,
    expected: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="The true value of the required metric.")
    ] = None,
    power: Annotated[
        str | None,
        typer.Option(metavar="NUMBER", help="The chance that the audit succeeds; 0.8 by default."),
    ] = None,
    output: options.Output = None,
    as_json: options.AsJson = False,
) -> None:
    """Solve for the sample size, the accuracy or the confidence.

    Give two of --samples, --epsilon and --delta; with only one, delta is 0.05. Or plan the test
    set of an audit, with --require and --expected.
    """
    from oipac_verify.auditing.planning import samples as solve
    from oipac_verify.report.views import text_of

    found = solve(
        hypotheses=hypotheses,
        vc_dimension=vc_dimension,
        best_risk=best_risk,
        epsilon=epsilon,
        delta=delta,
        samples=samples,
        require=require,
        claimed_accuracy=claimed_accuracy,
        expected=expected,
        power=power,
        output=output,
    )
    if as_json:
        options.print_json(found.to_json())
    else:
        print(text_of(found))
