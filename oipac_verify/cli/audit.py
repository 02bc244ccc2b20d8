"""``oipac audit``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options
from oipac_verify.cli.audit_options import By, ClaimedAccuracy, Compare, Metric, Require, Scores

__all__ = ["command"]


def command(
    table: Annotated[Path, typer.Argument(help="Labels, and columns of predictions or scores.")],
    label: options.Label = None,
    metric: Metric = None,
    require: Require = None,
    claimed_accuracy: ClaimedAccuracy = None,
    scores: Scores = None,
    by: By = None,
    compare: Compare = None,
    delta: options.Delta = "0.05",
    tried: Annotated[
        str | None,
        typer.Option(metavar="N", help="All candidates tried, if the table shows only some."),
    ] = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    positive: options.Positive = None,
    header: options.Header = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Bound a model's accuracy, recall, precision or false-positive rate.

    It picks the best of many models or thresholds, and pays for the choice. With a requirement,
    the exit code is 0 if the rows support it, 1 if they reject it, and 3 if they do neither.
    """
    from oipac_verify.auditing.selection import audit
    from oipac_verify.report.views import text_of

    result = audit(
        table,
        metric=metric,
        require=require,
        claimed_accuracy=claimed_accuracy,
        scores=scores,
        by=by,
        compare=compare,
        delta="0.05" if delta is None else delta,
        tried=tried,
        output=output,
        **options.selection(label, features, ignore, rows, positive, header),
    )
    if as_json:
        options.print_json(result.to_json())
    else:
        print(text_of(result, verbose=verbose))
    raise typer.Exit(result.exit_code)
