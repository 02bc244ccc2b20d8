"""``oipac certify``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options

__all__ = ["command"]


def command(
    table: Annotated[Path | None, typer.Argument(help="A table with a row for each point.")] = None,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .json or .npz to write.")],
    hypotheses: options.Hypotheses = None,
    points: Annotated[int | None, typer.Option(help="So many points in general position.")] = None,
    trace: Annotated[Path | None, typer.Option(help="A file of patterns such as ++--.")] = None,
    label: options.Label = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    positive: options.Positive = None,
    header: options.Header = None,
    a_squared: Annotated[str | None, typer.Option(metavar="NUMBER", help="Fix a².")] = None,
    b: Annotated[str | None, typer.Option("--b", metavar="NUMBER", help="Fix b.")] = None,
    seed: options.Seed = None,
    bags: Annotated[
        int | None, typer.Option(help="For a long table: an even number of bags, by default 128.")
    ] = None,
    cluster: options.Cluster = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Orient the cube of an instance, and certify its least bound.

    The bound is out(v) ≤ ρ + √(a²·d·ρ) + b·d. If no orientation meets the coefficients you fix,
    the certificate holds the cut that shows it, and the exit code is 1.

    Past 22 rows, give --label: (5), (6) and (11) are then certified for the table's own labels.
    """
    from oipac_verify.learner.certify import certify
    from oipac_verify.report.render.terminal import join_lines
    from oipac_verify.report.views import text_of

    result = certify(
        table,
        hypotheses=hypotheses,
        points=points,
        trace=trace,
        **options.selection(label, features, ignore, rows, positive, header),
        a_squared=a_squared,
        b=b,
        seed=seed,
        bags=bags,
        cluster=cluster,
        output=output,
    )
    if as_json:
        options.print_json(result.to_json())
    else:
        print(join_lines([f"wrote {output}:"]), text_of(result, verbose=verbose).lstrip())
    raise typer.Exit(result.exit_code)
