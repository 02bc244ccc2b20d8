"""A refuted check of a cube in plain words, from the verifier's witness alone."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from oipac_verify.report.wording import added, counted, subset
from oipac_verify.verifier.outcome import Check

__all__ = ["sentence"]


def sentence(check: Check) -> str:
    """What a reader can confirm by hand; empty if the check has no such witness."""
    found = {**check.values, **check.witness} if check.witness else {}
    section, _, part = check.name.partition(".")
    if not found or section == "leave_one_out":
        return ""
    if "vertex" in found:
        return _at_vertex(section, part, found)
    if check.name == "vc_dimension":
        return (
            f"the VC dimension is stated as {found['stated']}, but it is {found['exact']}: the"
            f" trace labels the points {subset(found['largest_shattered'])} in every way, and no"
            " larger set"
        )
    if section.startswith("cut") and part == "edges":
        return f"the cut states {counted(int(found['stated']), 'edge')}, but has {found['counted']}"
    if section.startswith("cut") and part == "refutes":
        return (
            f"the cut has {counted(found['left'], 'edge')} and room for {found['right']}, so it"
            " rules nothing out"
        )
    return ""


def _at_vertex(section: str, part: str, found: Mapping[str, Any]) -> str:
    vertex = found["pattern"].replace("-", "−")
    if "neighbour" in found:
        p = found["coordinate"]
        if part == "range":
            return f"at {vertex}, the weight of point {p} is {found['weight']}: outside 0 to 1"
        neighbour = vertex[:p] + "−+"[vertex[p] == "−"] + vertex[p + 1 :]
        edge = f"the edge between {vertex} and {neighbour}"
        ends = [Fraction(end) for end in found["ends"]]
        if section == "orientation":
            return f"{edge} has {sum(ends)} arrowheads, and needs exactly one"
        return f"{edge} has the weights {added(ends)}; (5) needs 1, a gap of {abs(sum(ends) - 1)}"
    if part == "6":
        return (
            f"(6) fails at {vertex}, where the points {subset(found['subset'])} weigh"
            f" {found['left']} and may weigh {found['right']}"
        )
    if part == "outdegrees":
        arrows = counted(found["counted"], "arrow")
        return f"{vertex} has {arrows} out, but its outdegree is stated as {found['stated']}"
    if section == "rule":
        return f"the rule's loss at {vertex} is {found['left']}, over its bound {found['right']}"
    if "room" in found:
        return (
            f"{vertex} has {counted(int(found['left']), 'arrow')} out and room for {found['room']}"
        )
    return ""
