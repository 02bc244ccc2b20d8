"""Write this folder's cube examples again: python certificates/rebuild.py"""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from oipac_verify import certify
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate

HERE = Path(__file__).parent


def examples() -> dict[str, CubeCertificate]:
    small = certify(hypotheses="thresholds", points=4).certificate
    table = HERE.parent / "examples" / "seedlings.csv"
    weights, orientation = small.weights, small.orientation

    def reweighted(changes: dict[tuple[int, int], int]) -> CubeCertificate:
        numerators = weights.numerators.copy()
        for place, numerator in changes.items():
            numerators[place] = numerator
        return replace(small, weights=replace(weights, numerators=numerators))

    outgoing = orientation.outgoing.copy()
    outgoing[5] ^= 1
    two_tails = replace(orientation, outgoing=outgoing, outdegrees=np.bitwise_count(outgoing))
    # The all-minus vertex is in the trace, so (6) allows it less than 2 on two coordinates.
    heavy = {(0, 0): 8, (1, 0): 0, (0, 1): 8, (2, 1): 0}
    return {
        "valid/thresholds-4": small,
        "valid/seedlings-8": certify(
            table, hypotheses="stumps", label="survived", rows="1-8"
        ).certificate,
        "valid/no-orientation": certify(
            hypotheses="intervals", points=5, a_squared=0, b="1/2"
        ).certificate,
        "forged/unbalanced-edge": reweighted({(5, 2): int(weights.numerators[5, 2]) ^ 1}),
        "forged/heavy-subset": reweighted(heavy),
        "forged/edge-without-one-tail": replace(small, orientation=two_tails),
        "forged/bound-too-small": replace(
            small, orientation=replace(orientation, bound=Bound.of(0, 1))
        ),
    }


if __name__ == "__main__":
    for name, certificate in examples().items():
        (HERE / name).parent.mkdir(exist_ok=True)
        certificate.save(HERE / f"{name}.json")
