"""``oipac fit``"""

from pathlib import Path
from typing import Annotated, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish, print_json, say
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


class _Options(options.Columns, total=False):
    hypotheses: options.Hypotheses
    rule: options.Rule
    bags: options.Bags
    seed: Annotated[int, Option(help="Draws the split, and is the auditor's choice; by default 0.")]
    delta: options.Delta
    cluster: options.Cluster


def command(
    table: Annotated[Path, Argument(help="A table with a row for each example.")],
    output: Annotated[Path, Option("--output", "-o", help="The .npz or .json to write.")],
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Fit a classifier to a table, and bound its true risk.

    The class is stumps by default; use --class trees for accuracy. The rule is bagging, wherever
    the class allows it.

    The label is the last column unless named. The output is both the model, for `oipac predict`,
    and its certificate, for `oipac verify`.
    """
    from oipac_verify.learner.pac.runs import fit

    result = fit(table, output=output, **given)
    if as_json:
        print_json({"path": str(output), **result.to_json()})
    else:
        say(f"wrote {output}: a run, not yet verified")
        finish(result, as_json, verbose=verbose)
