"""``oipac exercises``"""

from pathlib import Path
from typing import Annotated

from oipac_verify.cli.answers import say
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


def command(
    students: Annotated[list[str] | None, Argument(help="The students' names.")] = None,
    *,
    output: Annotated[Path, Option("--output", "-o", help="The new folder to write.")],
    roster: Annotated[Path | None, Option(help="A file with a name on each line.")] = None,
    seed: Annotated[int, Option(help="Another seed gives other problems; by default 0.")] = 0,
    solutions: Annotated[
        bool, Option("--solutions", help="Also write a solution to each problem.")
    ] = False,
) -> None:
    """Set each student their own exercises: find the forgery, orient a cube, give a cut.

    Each student hands in one file. Mark them with: oipac verify ANSWERS --assignment FILE
    """
    from oipac_verify.report.wording import counted
    from oipac_verify.teaching.exercises import exercises

    tasks = exercises(
        students or (), roster=roster, seed=seed, output=output, solutions=solutions
    ).tasks
    say(
        f"wrote {output}: {counted(len(tasks), 'student')}, starting with {next(iter(tasks))!r}",
        f"  hand out each folder of {output / 'students'}; its sheet.html saves the answers",
        *[f"  keep {output / 'solutions'} to yourself"] * solutions,
        f"  mark with: oipac verify ANSWERS --assignment {output / 'assignment.json'}",
    )
