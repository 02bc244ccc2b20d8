"""``oipac fit``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options

__all__ = ["command"]


def command(
    table: Annotated[Path, typer.Argument(help="A table with a row for each example.")],
    *,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .npz or .json to write.")],
    hypotheses: options.Hypotheses = "stumps",
    rule: options.Rule = None,
    bags: options.Bags = None,
    label: options.Label = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    positive: options.Positive = None,
    header: options.Header = None,
    seed: Annotated[int, typer.Option(help="Draws the split; chosen by the auditor.")] = 0,
    delta: options.Delta = "0.05",
    cluster: options.Cluster = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Fit a classifier to a table, and bound its true risk.

    Use --class trees for accuracy. The rule is bagging, wherever the class allows it.

    The label is the last column unless named. The output is both the model, for `oipac predict`,
    and its certificate, for `oipac verify`.
    """
    from oipac_verify.learner.pac.runs import fit
    from oipac_verify.report.render.terminal import join_lines
    from oipac_verify.report.views import text_of

    result = fit(
        table,
        hypotheses=hypotheses or "",
        rule=rule,
        bags=bags,
        seed=seed,
        **options.selection(label, features, ignore, rows, positive, header),
        delta=delta or "",
        cluster=cluster,
        output=output,
    )
    if as_json:
        options.print_json({"path": str(output), **result.to_json()})
    else:
        print(join_lines([f"wrote {output}: a run, not yet verified"]))
        print(text_of(result, verbose=verbose))
