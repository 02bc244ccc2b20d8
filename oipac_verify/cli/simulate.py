"""``oipac simulate``"""

from pathlib import Path
from typing import Annotated

import typer

from oipac_verify.cli import options

__all__ = ["command"]


def command(
    family: Annotated[str, typer.Option(metavar="hard|thresholds|intervals")] = "hard",
    vc_dimension: Annotated[
        int | None, typer.Option(metavar="D", help="Of the hard family: 2 to 10, by default 5.")
    ] = None,
    sizes: Annotated[str, typer.Option(metavar="LIST", help="Values of n.")] = "100,300,1000,3000",
    best_risks: Annotated[str, typer.Option(metavar="LIST", help="Values of L*.")] = "0,0.05,0.2",
    trials: Annotated[int, typer.Option(help="Samples for each n and L*.")] = 100,
    delta: options.Delta = "0.05",
    seed: Annotated[int, typer.Option(help="The same seed gives the same results.")] = 0,
    rule: options.Rule = "gibbs",
    bags: options.Bags = None,
    plot: Annotated[Path | None, typer.Option(help="A .png, .svg or .pdf to draw.")] = None,
    cluster: options.Cluster = None,
    resume: Annotated[
        Path | None, typer.Option(help="A file of finished trials, to continue a sweep.")
    ] = None,
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Measure excess risks where they are known exactly, and test each bound.

    Exits 1 if a bound fails significantly more often than delta.
    """
    from oipac_verify.auditing.simulation import simulate
    from oipac_verify.report.views import text_of
    from oipac_verify.runtime.files import check_output

    if plot is not None:
        from oipac_verify.report.figures.experiment_plot import plot_format

        plot_format(plot)
        check_output(plot, resume)
    found = simulate(
        family,
        vc_dimension=vc_dimension,
        sizes=sizes.split(","),
        best_risks=best_risks.split(","),
        trials=trials,
        delta="0.05" if delta is None else delta,
        seed=seed,
        rule=rule or "",
        bags=bags,
        cluster=cluster,
        resume=resume,
        output=output,
    )
    if plot is not None:
        found.plot(plot)
    if as_json:
        options.print_json(found.to_json())
    else:
        print(text_of(found, verbose=verbose))
    raise typer.Exit(found.exit_code)
