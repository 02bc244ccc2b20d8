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
) -> None:
    """Build a short course in learning theory from live runs, each step with its certificate.

    It is printed as text, or written to a folder of offline pages and certificates.
    """
    from oipac_verify.report.render.terminal import printable
    from oipac_verify.teaching.course import learn
    from oipac_verify.verifier.outcome import exit_code

    course = learn(output=output, seed=seed)
    verified = f"{sum(map(bool, course.reports.values()))} of {len(course.reports)}"
    if output is None:
        print(f"{course}\n\n{verified} certificates verified; -o FOLDER saves them, with pages")
    else:
        print(printable(f"wrote {output}: {verified} certificates verified"))
        print(printable(f"  open {output / 'index.html'}"))
    raise typer.Exit(exit_code(list(course.reports.values())))
