"""``oipac predict``"""

from pathlib import Path
from typing import Annotated, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import say
from oipac_verify.cli.parameters import Argument

__all__ = ["command"]


def command(
    run: Annotated[Path, Argument(help="A run written by `oipac fit`.")],
    table: Annotated[Path, Argument(help="The new rows; columns are matched by name.")],
    output: options.Output = None,
    **given: Unpack[options.Rows],
) -> None:
    """Write each row's predicted label and its score in [-1, 1], as CSV."""
    from oipac_verify.learner.pac.runs import predict, write_predictions

    predictions = predict(run, table, output=output, **given)
    if output is None:
        write_predictions(None, predictions)
    else:
        say(f"wrote {output}: {len(predictions.labels):,} predictions")
