"""The built-in classes, by name."""

import re

from oipac_verify.classes.cuts import Intervals, Stumps, Thresholds
from oipac_verify.classes.finite import Finite
from oipac_verify.classes.halfplanes import Halfplanes
from oipac_verify.classes.protocol import HypothesisClass
from oipac_verify.classes.rectangles import Rectangles
from oipac_verify.classes.trees import Trees
from oipac_verify.errors import InputError

__all__ = ["is_builtin", "reads_predictions", "resolve"]

_NAMES = "thresholds, intervals, intervals:K, stumps, trees, rectangles, halfplanes or finite"
_SPELLINGS: dict[str, HypothesisClass] = {
    "thresholds?": Thresholds(),
    "intervals?": Intervals(),
    "(decision)?stumps?": Stumps(),
    "(decision)?trees?": Trees(),
    "(axis(parallel|aligned))?(rectangles?|box(es)?)": Rectangles(),
    "halfplanes?": Halfplanes(),
    "finite": Finite(),
}


def resolve(hypotheses: str | HypothesisClass) -> HypothesisClass:
    """The class of this name, or the user's own object once its form is checked.

    Raises InputError for an unknown name, and for an object that takes a built-in class's name.

    >>> resolve("Half-planes").name, resolve("intervals:1").name, resolve("intervals:3").name
    ('halfplanes', 'intervals', 'intervals:3')
    """
    if isinstance(hypotheses, str):
        if found := _named(hypotheses):
            return found
        raise InputError(f"there is no class {hypotheses[:60]!r}; choose {_NAMES}")
    name = getattr(hypotheses, "name", None)
    if isinstance(hypotheses, type):
        raise InputError(f"give an instance of the class: {hypotheses.__name__}()")
    if not (name and isinstance(name, str) and callable(getattr(hypotheses, "trace", None))):
        raise InputError(
            f"the class is {hypotheses!r:.60}; give {_NAMES}, "
            "or an object with a `name` and a method `trace(points)`"
        )
    # A verifier rebuilds a trace from the recorded name, so a name must mean one class.
    if _named(name) not in (None, hypotheses):
        raise InputError(f"{name!r} names a built-in class; give your class another name")
    return hypotheses


def is_builtin(hypotheses: str | HypothesisClass) -> bool:
    """Whether this class can be rebuilt from its name alone.

    >>> is_builtin("stumps"), is_builtin("discs")
    (True, False)
    """
    name = hypotheses if isinstance(hypotheses, str) else resolve(hypotheses).name
    return _named(name) is not None


def reads_predictions(hypotheses: str | HypothesisClass) -> bool:
    """Whether a table's feature columns hold label values for this class, in place of numbers."""
    return isinstance(_named(hypotheses) if isinstance(hypotheses, str) else hypotheses, Finite)


def _named(name: str) -> HypothesisClass | None:
    plain = re.sub(r"(?<=[a-z])[\s_-]+(?=[a-z])", "", name.strip().lower())
    if union := re.fullmatch(r"intervals? ?[:=] ?([1-9][0-9]{0,8})", plain):
        return Intervals(int(union[1]))
    return next((found for form, found in _SPELLINGS.items() if re.fullmatch(form, plain)), None)
