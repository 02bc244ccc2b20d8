"""``oipac audit``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options

__all__ = ["command"]


def command(
    table: Annotated[Path, typer.Argument(help="Labels, and a column for each candidate.")],
    label: options.Label = None,
    delta: options.Delta = "0.05",
    tried: Annotated[
        str | None,
        typer.Option(metavar="N", help="All candidates tried, if the table shows only some."),
    ] = None,
    claimed_accuracy: Annotated[
        str | None,
        typer.Option(metavar="NUMBER", help="Exit 0 if supported, 1 if rejected, 3 if neither."),
    ] = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    positive: options.Positive = None,
    header: options.Header = None,
    output: options.Output = None,
    as_json: options.AsJson = False,
) -> None:
    """Pick the best of many models, and bound its true risk."""
    from oipac_verify.auditing.selection import audit
    from oipac_verify.formats.container import check_suffix
    from oipac_verify.report.selection import selection_text
    from oipac_verify.runtime.files import check_output

    if output is not None:
        check_suffix(output)
        check_output(output, table)
    found = audit(
        table,
        **options.selection(label, features, ignore, rows, positive, header),
        delta="0.05" if delta is None else delta,
        tried=tried,
        claimed_accuracy=claimed_accuracy,
    )
    if output is not None:
        found.certificate.save(output)
    if as_json:
        options.print_json(found.to_json())
    else:
        print(selection_text(found))
    if found.claim is not None:
        raise typer.Exit({"holds": 0, "refuted": 1}.get(found.claim.status, 3))
