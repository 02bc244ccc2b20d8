"""``oipac explain``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options
from oipac_verify.cli.audit_options import By, Compare, Metric, Require, Scores
from oipac_verify.cli.claim_options import AllowAssumed

__all__ = ["command"]


def command(
    certificate: Annotated[Path, typer.Argument(help="A certificate of any kind.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The .html page to write.")
    ] = None,
    show_rows: Annotated[
        bool, typer.Option("--show-rows", help="Put a run's first rows on the page.")
    ] = False,
    data: options.Data = None,
    hypotheses: options.Hypotheses = None,
    label: options.Label = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    positive: options.Positive = None,
    header: options.Header = None,
    seed: options.Seed = None,
    rule: options.Rule = None,
    bags: options.Bags = None,
    metric: Metric = None,
    require: Require = None,
    scores: Scores = None,
    by: By = None,
    compare: Compare = None,
    delta: options.Delta = None,
    cut: options.Cuts = None,
    engine: options.Engine = "auto",
    timeout: options.CheckTimeout = 600,
    allow_assumed: AllowAssumed = False,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Verify a certificate and explain the outcome, as text or as one offline page.

    A forged or malformed certificate is explained too. The options and the exit code are those of
    oipac verify.
    """
    from oipac_verify.report.explain import explain, one_screen
    from oipac_verify.report.render.terminal import join_lines
    from oipac_verify.verifier.outcome import exit_code

    explanation = explain(
        certificate,
        output=output,
        show_rows=show_rows,
        data=data,
        hypotheses=hypotheses,
        **options.selection(label, features, ignore, rows, positive, header),
        seed=seed,
        rule=rule,
        bags=bags,
        metric=metric,
        require=require,
        scores=scores,
        by=by,
        compare=compare,
        delta=delta,
        cuts=options.vertex_sets(cut),
        engine=engine,
        timeout=timeout,
        allow_assumed=allow_assumed,
    )
    (report,) = [report for report in [explanation.report] if report is not None]
    if as_json:
        options.print_json({"certificates": [report.to_json()]})
    else:
        print(explanation if verbose else report if output else one_screen(explanation, report))
        if output:
            print(join_lines([f"wrote {output}: {report.verdict.upper()}"]))
        elif not verbose:
            print("  --verbose explains it in full, and -o FILE.html draws it.")
    raise typer.Exit(exit_code([report]))
