"""``oipac rules``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options
from oipac_verify.errors import InputError

__all__ = ["command"]


def command(
    table: Annotated[Path | None, typer.Argument(help="A table with a row for each point.")] = None,
    hypotheses: options.Hypotheses = None,
    points: Annotated[int | None, typer.Option(help="So many points in general position.")] = None,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="RULES",
            help="Some of erm,nearest-neighbour,paper-weights,clipped,gibbs,optimal.",
        ),
    ] = None,
    a_squared: Annotated[str | None, typer.Option(metavar="NUMBER", help="A stated a².")] = None,
    b: Annotated[str | None, typer.Option("--b", metavar="NUMBER", help="A stated b.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for each rule's certificate.")
    ] = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    label: options.Label = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    header: options.Header = None,
    positive: options.Positive = None,
) -> None:
    """Compare leave-one-out rules over every labeling.

    Exits 1 if a rule breaks the stated bound, ρ + √(a²·d·ρ) + b·d. To audit a rule of your own,
    call oipac_verify.audit_rule from Python.
    """
    from oipac_verify.auditing.rule_results import names_a_file
    from oipac_verify.auditing.rules import compare_rules
    from oipac_verify.report.views import text_of

    if (table is None) == (points is None):
        raise InputError("give either a table or --points")
    if output is not None and names_a_file(output):
        raise InputError(
            f"-o takes a folder, for a certificate of each rule; {output} names a file"
        )
    result = compare_rules(
        table or points,
        hypotheses,
        rules=options.items(only),
        a_squared=a_squared,
        b=b,
        output=output,
        **options.selection(label, features, ignore, rows, positive, header),
    )
    if as_json:
        options.print_json(result.to_json())
    else:
        print(text_of(result, verbose=verbose))
    raise typer.Exit(result.exit_code)
