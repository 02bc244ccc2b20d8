"""``oipac tighten``"""

from typing import Annotated, Literal

import typer

from oipac_verify.cli import claim_options, options

__all__ = ["command"]


def command(
    claims: Annotated[
        str, typer.Argument(help='A claim file, or a claim such as "x <= c*exp(x)".')
    ],
    name: Annotated[str, typer.Argument(help="The constant.")],
    assume: claim_options.Assume = None,
    integers: claim_options.Integers = None,
    reals: claim_options.Reals = None,
    settings: claim_options.Settings = None,
    only: claim_options.Only = None,
    direction: Annotated[
        Literal["min", "max"] | None,
        typer.Option(help="For a constant that is bounded on both sides."),
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits of the bracket.")] = 6,
    timeout: claim_options.Timeout = 5,
    allow_assumed: claim_options.AllowAssumed = False,
    output: options.Output = None,
    verbose: options.Verbose = False,
    as_json: options.AsJson = False,
) -> None:
    """Bracket a constant's best value; -o saves the proof at the best value proved."""
    from oipac_verify.prover.tighten import tighten

    bracket = tighten(
        claims,
        name,
        claims=claim_options.listed(only),
        assume=assume or (),
        variables=claim_options.variables(integers, reals),
        constants=claim_options.settings(settings),
        direction=direction,
        digits=digits,
        timeout=timeout,
        allow_assumed=allow_assumed,
        output=output,
    )
    if as_json:
        options.print_json(bracket.to_json())
    else:
        claim_options.show(bracket, verbose=verbose)
    claim_options.finish(bracket, None if bracket.proof is None else output)
