"""``oipac rules``"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Unpack

from oipac_verify.cli import options
from oipac_verify.cli.answers import finish, name_files
from oipac_verify.cli.parameters import Argument, Option
from oipac_verify.errors import InputError

__all__ = ["command"]


class _Options(options.Instance, total=False):
    rules: Annotated[
        Sequence[str],
        options.list_option(
            "--only",
            metavar="RULES",
            help="Some of erm,nearest-neighbour,paper-weights,clipped,gibbs,optimal.",
        ),
    ]
    output: Annotated[Path, Option("--output", "-o", help="A folder for each rule's certificate.")]


def command(
    table: Annotated[Path | None, Argument(help="A table with a row for each point.")] = None,
    hypotheses: options.Hypotheses = "",
    points: options.Points = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Compare leave-one-out rules over every labeling.

    Exits 1 if a rule breaks the stated bound, ρ + √(a²·d·ρ) + b·d. To audit a rule of your own,
    call oipac_verify.audit_rule from Python.
    """
    from oipac_verify.auditing.rule_results import names_a_file
    from oipac_verify.auditing.rules import compare_rules

    if (table is None) == (points is None):
        raise InputError("give either a table or --points")
    if (output := given.get("output")) and names_a_file(output):
        raise InputError(f"-o takes a folder for the rules' certificates; {output} names a file")
    result = compare_rules(table or points, hypotheses or None, **given)
    name_files(output)
    finish(result, as_json, verbose=verbose)
