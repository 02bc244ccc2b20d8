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
            metavar="RULES", help="Some of erm,nearest-neighbour,paper-weights,gibbs,optimal."
        ),
    ] = None,
    a_squared: Annotated[str | None, typer.Option(metavar="NUMBER", help="A stated a².")] = None,
    b: Annotated[str | None, typer.Option("--b", metavar="NUMBER", help="A stated b.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for each rule's certificate.")
    ] = None,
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
    from oipac_verify.auditing.rules import compare_rules
    from oipac_verify.report.kinds.rules import rules_text
    from oipac_verify.runtime.files import check_output, make_folder

    if (table is None) == (points is None):
        raise InputError("give either a table or --points")
    if output is not None and output.suffix.lower() in (".json", ".npz"):
        raise InputError(
            f"-o takes a folder, for a certificate of each rule; {output} names a file"
        )
    audits = compare_rules(
        table or points,
        hypotheses,
        rules=options.items(only),
        a_squared=a_squared,
        b=b,
        **options.selection(label, features, ignore, rows, positive, header),
    )
    if output is not None:
        make_folder(output)
        for name, found in audits.items():
            check_output(output / f"{name}.npz", table)
            found.certificate.save(output / f"{name}.npz")
    if as_json:
        options.print_json({"rules": {name: found.to_json() for name, found in audits.items()}})
    else:
        print(rules_text(audits))
    raise typer.Exit(int(any(found.meets is False for found in audits.values())))
