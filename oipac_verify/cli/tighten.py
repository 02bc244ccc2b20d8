"""``oipac tighten``"""

from typing import Annotated, Literal, Unpack

from oipac_verify.cli import claim_options, options
from oipac_verify.cli.answers import finish, name_files
from oipac_verify.cli.parameters import Argument, Option

__all__ = ["command"]


class _Options(claim_options.Search, total=False):
    claims: claim_options.Only
    direction: Annotated[
        Literal["min", "max"], Option(help="For a constant that is bounded on both sides.")
    ]
    digits: Annotated[int, Option(help="Significant digits of the bracket; by default 6.")]


def command(
    source: Annotated[str, Argument(help='A claim file, or a claim such as "x <= c*exp(x)".')],
    name: Annotated[str, Argument(help="The constant.")],
    integers: claim_options.Integers = (),
    reals: claim_options.Reals = (),
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
    **given: Unpack[_Options],
) -> None:
    """Bracket a constant's best value; -o saves the proof at the best value proved."""
    from oipac_verify.prover.tighten import tighten

    variables = claim_options.variables(integers, reals)
    bracket = tighten(source, name, variables=variables, output=output, **given)
    name_files(None if bracket.proof is None else output)
    finish(bracket, as_json, verbose=verbose)
