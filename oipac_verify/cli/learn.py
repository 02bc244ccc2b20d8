"""``oipac learn``"""

from pathlib import Path
from typing import Annotated

import typer

__all__ = ["command"]


def command(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The new folder to write.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Draws the course's random samples.")] = 0,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print the whole course.")] = False,
) -> None:
    """Build a short course in learning theory from live runs, each step with its certificate.

    It is written to a folder of offline pages and certificates, or printed as text.
    """
    from oipac_verify.report.render.terminal import join_lines
    from oipac_verify.teaching.course import learn
    from oipac_verify.verifier.outcome import exit_code

    course = learn(output=output, seed=seed)
    tally = f"{sum(map(bool, course.reports.values()))} of {len(course.reports)}"
    lines = [f"{course.explanation.title}: {tally} certificates verified"]
    if verbose:
        print(course, end="\n\n")
    else:
        lines += [f"  {chapter.title}" for chapter in course.explanation.sections]
    if output is not None:
        lines.append(f"wrote {output}: open {output / 'index.html'}")
    elif not verbose:
        lines.append("-o FOLDER writes the course as pages, and --verbose prints it here.")
    print(join_lines(lines))
    raise typer.Exit(exit_code(list(course.reports.values())))
