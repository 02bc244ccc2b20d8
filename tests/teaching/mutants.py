"""Small cube certificates with one claim changed, which may leave them true."""

from random import Random

from campaigns.kinds import cube


def mutant(seed):
    chance = Random(seed)
    case = cube.honest(chance, None)
    cube.mutate(case, chance)
    return case.document
