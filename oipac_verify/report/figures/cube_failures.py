"""The arithmetic of a refuted cube check, from the verifier's witness."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from oipac_verify.formats.bound import Bound
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.report.blocks import Block
from oipac_verify.report.figures.cube_picture import pattern_of
from oipac_verify.report.figures.cube_vertices import Subset, added, bound_at
from oipac_verify.report.wording import counted, subset
from oipac_verify.verifier.outcome import Check

__all__ = ["arithmetic"]


def arithmetic(check: Check, certificate: CubeCertificate, d: int) -> list[Block]:
    """Sentences that a reader can confirm by hand; none if the check has no such witness."""
    found = check.witness or {}
    section, _, part = check.name.partition(".")
    if "vertex" in found:
        return _at_vertex(section, part, found, certificate, d)
    if check.name == "vc_dimension":
        return [
            f"The certificate states the VC dimension {found['stated']}, but it is"
            f" {found['exact']}:"
            f" the trace labels the points {subset(found['largest_shattered'])} in every way,"
            " and no larger set."
        ]
    if section.startswith("cut") and part == "edges":
        return [
            f"The cut states {counted(int(found['stated']), 'edge')}, but has {found['counted']:,}."
        ]
    if section.startswith("cut") and part == "refutes":
        shells = zip(found["vertices_by_distance"], found["capacity_by_distance"], strict=True)
        room = " + ".join(f"{count}·{capacity}" for count, capacity in shells)
        return [
            f"The cut has {counted(found['left'], 'edge')}, and its vertices have room for"
            f" {room} = {found['right']}. They fit, so the cut refutes nothing."
        ]
    return []


def _at_vertex(
    section: str, part: str, found: Mapping[str, Any], certificate: CubeCertificate, d: int
) -> list[Block]:
    v, n, rho = found["vertex"], certificate.n, found["rho"]
    vertex = f"{pattern_of(v, n)} (vertex {v})"
    if "neighbour" in found:
        u, p = found["neighbour"], found["coordinate"]
        if part == "range":
            return [f"At {vertex}, the weight of point {p} is {found['weight']}: outside 0 to 1."]
        edge = f"The edge between {vertex} and {pattern_of(u, n)} (vertex {u}), at point {p},"
        ends = [Fraction(end) for end in found["ends"]]
        if section == "orientation":
            return [f"{edge} has {added(ends)} tails. Every edge needs exactly one."]
        return [
            f"{edge} has the weights {added(ends)}. (5) needs 1; they miss it by"
            f" {abs(sum(ends) - 1)}."
        ]
    if part == "6":
        weights = [Fraction(weight) for weight in found["weights"]]
        sides = Subset(found["subset"], weights, rho, Fraction(found["width"]))
        where = f"{vertex}, on the points D = {subset(sides.points)}"
        return [f"(6) fails at {where}: {sides.outcome}.", sides.sides]
    if part == "outdegrees":
        return [
            f"{vertex} states the outdegree {found['stated']}, but is the tail of"
            f" {counted(found['counted'], 'edge')}."
        ]
    if part == "bound":
        bound: Bound = getattr(certificate, section).bound
        start = f"At {vertex}, with ρ = {rho}, the bound is {bound_at(bound, d, rho)}"
        if section == "rule":
            return [
                f"{start} = {found['right']}. The rule's loss there is {found['left']}, which is"
                " more."
            ]
        return [
            f"{start}, so the capacity is {bound.floor(d, rho)}. The outdegree is"
            f" {found['left']}, which is more."
        ]
    return []
