"""Changes to the structure of any JSON document, made with no knowledge of its kind."""

import copy
from random import Random
from typing import Any

__all__ = ["damage"]

_ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 2**31, 2**32, 2**63, -(2**63), 2**64, 10**400),
    *(0.5, -0.0, 1e308, float("nan"), float("inf")),
    *("", "0", "1", "-1", "1/0", "1e9", "١", " 1", "1\n", "9" * 400, "+", "\0", "\ud800"),
    *([], [[]], [0], [[0]], [[[0]]], [None], {}, {"$array": "array0"}),
]


def damage(document: dict[str, Any], rng: Random) -> bool:
    """Change one place. Returns whether the result is ill-formed whatever its kind."""
    parent, key = _place(document, rng)
    value = parent[key]
    match rng.randrange(8):
        case 0:
            del parent[key]
        case 1 if type(value) is int and abs(value) < 2**53:
            parent[key] = bool(value) if value in (0, 1) and rng.random() < 0.5 else float(value)
            return True
        case 2 if type(value) is int:
            parent[key] = rng.choice([-value, ~value, value + 2 ** rng.choice((8, 16, 32, 64))])
        case 1 | 2 if isinstance(value, list | str):
            parent[key] = rng.choice([value[:0], value[:-1], value[1:], value[::-1], value * 2])
        case 3 if isinstance(parent, list):
            parent.insert(key, copy.deepcopy(value))
        case 3:
            parent[f"{key}_"] = parent.pop(key) if rng.random() < 0.5 else copy.deepcopy(value)
        case 4:
            parent[key] = rng.choice([[value], str(value)])
        case 5:
            other, other_key = _place(document, rng)
            parent[key] = copy.deepcopy(other[other_key])
        case _:
            parent[key] = copy.deepcopy(rng.choice(_ODD_VALUES))
    return False


def _place(parent: Any, rng: Random) -> tuple[Any, Any]:
    """A random walk from the root, so that a long array does not take every change."""
    key = rng.choice(list(parent)) if isinstance(parent, dict) else rng.randrange(len(parent))
    child = parent[key]
    deeper = isinstance(child, dict | list) and child and rng.random() < 0.8
    return _place(child, rng) if deeper else (parent, key)
