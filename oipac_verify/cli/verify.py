"""``oipac verify``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options
from oipac_verify.errors import InputError

__all__ = ["command"]


def command(
    certificates: Annotated[list[Path], typer.Argument(help="Certificates, or folders of them.")],
    data: Annotated[Path | None, typer.Option(help="Your copy of the table.")] = None,
    hypotheses: options.Hypotheses = None,
    label: options.Label = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    rows: options.Rows = None,
    positive: options.Positive = None,
    header: options.Header = None,
    seed: Annotated[int | None, typer.Option(help="The shuffle seed that you chose.")] = None,
    delta: options.Delta = None,
    cut: Annotated[
        list[str] | None,
        typer.Option(metavar="VERTICES", help="A cut of your own, such as 0,1,3. Repeatable."),
    ] = None,
    engine: Annotated[
        str, typer.Option(metavar="sweep|z3", help="z3 decides small cubes with no sweep.")
    ] = "sweep",
    smt2: Annotated[Path | None, typer.Option(help="A folder for the z3 obligations.")] = None,
    timeout: Annotated[float, typer.Option(help="Seconds for each search or solver call.")] = 600,
    cluster: options.Cluster = None,
    resume: Annotated[
        Path | None, typer.Option(help="A file of finished verdicts, to continue a batch.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Check certificates of any kind, without the code that made them.

    The class, label, features and rows that you give are pins: the certificate must match them.
    """
    from oipac_verify.batch import verify_all
    from oipac_verify.report.terminal import batch_text
    from oipac_verify.verifier.outcome import exit_code

    reports = verify_all(
        certificates,
        cluster=cluster,
        resume=resume,
        data=data,
        hypotheses=hypotheses,
        label=label,
        features=options.items(features),
        ignore=options.items(ignore),
        rows=rows,
        positive=options.items(positive),
        header=header,
        seed=seed,
        delta=delta,
        cuts=[_vertices(text) for text in cut] if cut else None,
        engine=engine,
        smt2=smt2,
        timeout=timeout,
    )
    if as_json:
        options.print_json({"certificates": [report.to_json() for report in reports]})
    else:
        print(batch_text(reports))
    raise typer.Exit(exit_code(reports))


def _vertices(text: str) -> list[int]:
    try:
        return [int(item) for item in text.split(",")]
    except ValueError as error:
        raise InputError(f"--cut is {text!r}; give vertex numbers such as 0,1,3") from error
