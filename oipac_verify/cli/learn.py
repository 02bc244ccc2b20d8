"""``oipac learn``"""

import sys
from pathlib import Path
from typing import Annotated

from oipac_verify.cli.answers import say
from oipac_verify.cli.parameters import Option

__all__ = ["command"]


def command(
    output: Annotated[
        Path | None, Option("--output", "-o", help="The new folder to write.")
    ] = None,
    seed: Annotated[int, Option(help="Draws the course's random samples; by default 0.")] = 0,
    verbose: Annotated[bool, Option("--verbose", help="Print the whole course.")] = False,
) -> None:
    """Build a short course in learning theory from live runs, each step with its certificate.

    It is written to a folder of offline pages and certificates, or printed as text.
    """
    from oipac_verify.teaching.course import learn
    from oipac_verify.verifier.exit_codes import exit_code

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
    say(*lines)
    sys.exit(exit_code(list(course.reports.values())))
