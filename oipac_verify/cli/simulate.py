"""``oipac simulate``"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TypedDict, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish, name_files
from oipac_verify.cli.parameters import Option

__all__ = ["command"]


class _Options(TypedDict, total=False):
    family: Annotated[str, Option(metavar="hard|thresholds|intervals", help="By default hard.")]
    vc_dimension: Annotated[
        int, Option(metavar="D", help="Of the hard family: 2 to 10; by default 5.")
    ]
    sizes: Annotated[
        Sequence[str],
        options.list_option(metavar="LIST", help="Each n; by default 100,300,1000,3000."),
    ]
    best_risks: Annotated[
        Sequence[str],
        options.list_option(metavar="LIST", help="Each L*; by default 0,0.05,0.2."),
    ]
    trials: Annotated[int, Option(help="Samples for each n and L*; by default 100.")]
    delta: options.Delta
    seed: Annotated[int, Option(help="The same seed gives the same results; by default 0.")]
    rule: Annotated[
        str, Option(metavar="bagging|gibbs|cube", help="The learner's rule; by default gibbs.")
    ]
    bags: options.Bags
    cluster: options.Cluster
    resume: Annotated[Path, Option(help="A file of finished trials, to continue a sweep.")]
    output: options.Output


def command(
    plot: Annotated[Path | None, Option(help="A .png, .svg or .pdf to draw.")] = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Measure excess risks where they are known exactly, and test each bound.

    Exits 1 if a bound fails significantly more often than delta.
    """
    from oipac_verify.auditing.simulation import simulate
    from oipac_verify.runtime.output import check_output

    if plot is not None:
        from oipac_verify.report.figures.experiment_plot import plot_format

        plot_format(plot)
        check_output(plot, given.get("resume"))
    found = simulate(**given)
    if plot is not None:
        found.plot(plot)
    name_files(plot, given.get("output"))
    finish(found, as_json, verbose=verbose)
