"""``oipac verify``"""

from pathlib import Path
from typing import Annotated, Any

import typer

from oipac_verify.cli import options
from oipac_verify.cli.audit_options import By, Compare, Metric, Require, Scores
from oipac_verify.cli.claim_options import AllowAssumed
from oipac_verify.errors import InputError

__all__ = ["command"]


def command(
    certificates: Annotated[list[Path], typer.Argument(help="Certificates, or folders of them.")],
    data: Annotated[
        Path | None,
        typer.Option(
            help="Your copy of the table, or a folder with one named as each certificate."
        ),
    ] = None,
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
    smt2: Annotated[Path | None, typer.Option(help="A folder for the z3 obligations.")] = None,
    coq: Annotated[
        Path | None,
        typer.Option(metavar="FILE.v", help="Also write a cube's claims for coqc to check."),
    ] = None,
    timeout: options.CheckTimeout = 600,
    allow_assumed: AllowAssumed = False,
    cluster: options.Cluster = None,
    resume: Annotated[
        Path | None, typer.Option(help="A file of finished verdicts, to continue a batch.")
    ] = None,
    assignment: Annotated[
        Path | None, typer.Option(help="Mark answers against this file of oipac exercises.")
    ] = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Check certificates of any kind, without the code that made them.

    The class, label, features and rows that you give are pins: the certificate must match them.
    """
    from oipac_verify.report.render.terminal import batch_text, join_lines
    from oipac_verify.verifier.batch import verify_all
    from oipac_verify.verifier.outcome import exit_code

    settings: dict[str, Any] = dict(
        cluster=cluster,
        resume=resume,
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
        allow_assumed=allow_assumed,
        engine=engine,
        smt2=smt2,
        timeout=timeout,
    )
    if coq is not None:
        _export(certificates, coq, data)
    if assignment is None:
        reports = verify_all(certificates, **settings)
        text = batch_text(reports, verbose=verbose)
        values = {"certificates": [report.to_json() for report in reports]}
    else:
        from oipac_verify.report.views import text_of
        from oipac_verify.teaching.marks import mark

        marks = mark(certificates, assignment, **settings)
        reports, text, values = marks.reports, text_of(marks, verbose=verbose), marks.to_json()
    if as_json:
        options.print_json(values)
    else:
        print(text)
        if coq is not None:
            print(
                join_lines(
                    [f"wrote {coq}; coqc checks the claims about the trace, but not its source"]
                )
            )
    raise typer.Exit(exit_code(reports))


def _export(certificates: list[Path], coq: Path, data: Path | None) -> None:
    from oipac_verify.runtime.files import check_output
    from oipac_verify.verifier.cube.coq import export_coq

    if len(certificates) > 1 or certificates[0].is_dir():
        raise InputError("--coq writes one file, so give it one certificate")
    check_output(coq, data)
    export_coq(certificates[0], coq)
