"""``oipac predict``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options

__all__ = ["command"]


def command(
    run: Annotated[Path, typer.Argument(help="A run written by `oipac fit`.")],
    table: Annotated[Path, typer.Argument(help="The new rows; columns are matched by name.")],
    *,
    output: options.Output = None,
    rows: options.Rows = None,
    header: options.Header = None,
) -> None:
    """Write each row's predicted label and its score in [-1, 1], as CSV."""
    from oipac_verify.learner.pac.runs import predict, write_predictions
    from oipac_verify.report.render.terminal import printable

    predictions = predict(run, table, rows=rows, header=header, output=output)
    if output is None:
        write_predictions(None, predictions)
    else:
        print(printable(f"wrote {output}: {len(predictions.labels):,} predictions"))
