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
    rule: Annotated[
        str, typer.Option(metavar="gibbs|cube", help="cube is the paper's, for up to 29 rows.")
    ] = "gibbs",
    label: options.Label = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    positive: options.Positive = None,
    header: options.Header = None,
    seed: Annotated[int, typer.Option(help="The shuffle seed, chosen by the auditor.")] = 0,
    delta: options.Delta = "0.05",
    as_json: options.AsJson = False,
) -> None:
    """Run the learner of Theorem 1 on a table, and bound the fitted classifier's risk.

    The label is the last column unless named. The output is both the model, for `oipac predict`,
    and its certificate, for `oipac verify`.
    """
    from oipac_verify.bounds.arguments import probability
    from oipac_verify.learner.pac.runs import fit
    from oipac_verify.report.runs import run_figures, run_summary

    level = probability(delta or "", "delta")
    run = fit(
        table,
        hypotheses=hypotheses or "",
        rule=rule,
        seed=seed,
        **options.selection(label, features, ignore, rows, positive, header),
        output=output,
    )
    if as_json:
        options.print_json({"path": str(output), **run_figures(run, level)})
    else:
        print(run_summary(run, level, str(output)))
