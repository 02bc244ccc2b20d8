"""The short checker's text for handing out, whole and weakened."""

from importlib.resources import files

__all__ = ["HOLES", "checker_text", "weakened_text"]

HOLES = {
    "(6) is checked on the set of all points only": (
        "for D in cube:  # A set",
        "for D in cube[-1:]:  # A set",
    ),
    "a cut may repeat a vertex": ("max(1, len(set(U)))", "max(1, len(U))"),
    "the VC dimension may be overstated": ("vc == max(", "vc >= max("),
}
"""What the weakened copy overlooks, each with the text that it replaces."""


def checker_text() -> str:
    """The source of a checker that needs only sympy."""
    return (files(__package__) / "checker.py").read_text(encoding="utf-8")


def weakened_text() -> str:
    """The same source with `HOLES` made in it."""
    text = checker_text().replace("python checker.py", "python weak_checker.py")
    for sound, unsound in HOLES.values():
        text = text.replace(sound, unsound)
    return f"# UNSOUND ON PURPOSE: this copy has {len(HOLES)} holes. Find them.\n{text}"
