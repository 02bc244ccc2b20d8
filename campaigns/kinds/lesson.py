"""Lessons on up to three points and three draws, judged by going through every ordered sample."""

import operator
from fractions import Fraction
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

from campaigns.certificates import Case
from tests.teaching.definitions import by_definition

__all__ = ["honest", "judge", "mutate"]

_RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">": operator.gt}


def honest(rng: Random, folder: Path) -> Case:
    """Two values, and a claim of the form ``NAME RELATION NUMBER`` about each."""
    n = rng.randint(1, 3)
    setting = {
        "hypotheses": ["".join(rng.choices("-+", k=n)) for _ in range(rng.randint(1, 4))],
        "plus": rng.choices(range(1, 4), k=n),
        "minus": rng.choices(range(3), k=n),
        "samples": rng.randint(1, 3),
        "epsilon": str(Fraction(rng.randrange(4), 6)),
    }
    values = {name: str(x) for name, x in rng.sample(list(_exact(setting).items()), 2)}
    claims = [f"{name} {rng.choice(('<=', '=='))} {x}" for name, x in values.items()]
    example = {"setting": setting, "values": values, "claims": claims}
    envelope = {"format": "oipac-certificate", "version": 1, "kind": "lesson"}
    return Case({**envelope, "examples": [example]}, {})


def mutate(case: Case, rng: Random) -> None:
    (example,) = case.document["examples"]
    setting, step = example["setting"], Fraction(rng.choice((-1, 0, 1)), rng.choice((2, 10**40)))
    match rng.randrange(5):
        case 0:
            name = rng.choice(list(example["values"]))
            example["values"][name] = str(abs(Fraction(example["values"][name]) + step))
        case 1:
            name, _, x = example["claims"].pop(rng.randrange(2)).split()
            example["claims"].append(f"{name} {rng.choice(list(_RELATIONS))} {Fraction(x) + step}")
        case 2:
            setting["epsilon"] = str(min(abs(Fraction(setting["epsilon"]) + step), Fraction(1)))
        case 3:
            setting["minus"][rng.randrange(len(setting["minus"]))] = rng.randrange(4)
        case _:
            setting["samples"] = rng.randint(1, 3)
            rng.shuffle(setting["hypotheses"])


def judge(case: Case) -> bool:
    truths = []
    for example in case.document["examples"]:
        exact = _exact(example["setting"])
        truths += [exact[name] == Fraction(x) for name, x in example.get("values", {}).items()]
        for words in map(str.split, example.get("claims", ())):
            sides = [_side(word, exact) for word in words[::2]]
            links = list(zip(sides[:-1], words[1::2], sides[1:], strict=True))
            truths += [bool(links), *(_RELATIONS[sign](a, b) for a, sign, b in links)]
    return all(truths)


def _side(word: str, exact: dict[str, Fraction]) -> Fraction:
    """A number, a name, or their product. Doubling a claim's text makes one, as in 0fixed_gap."""
    name = word.lstrip("-0123456789/")
    return Fraction(word.removesuffix(name) or 1) * (exact[name] if name else 1)


def _exact(setting: dict[str, Any]) -> Any:
    total = sum(setting["plus"]) + sum(setting["minus"])
    return by_definition(SimpleNamespace(**setting, total=total))
