"""The certificates that a course makes along the way, each verified as it is added."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from oipac_verify.formats.container import Certificate
from oipac_verify.formats.lesson import Example, LessonCertificate, Setting
from oipac_verify.report.blocks import Block, Box, Link, Mark
from oipac_verify.specification.enumeration import quantities
from oipac_verify.verifier.dispatch import verify
from oipac_verify.verifier.outcome import Report

__all__ = ["Shelf", "example", "value"]


@dataclass
class Shelf:
    """`seed` draws the course's random samples."""

    seed: int
    certificates: dict[str, Certificate] = field(default_factory=dict)
    reports: dict[str, Report] = field(default_factory=dict)

    def check(self, name: str, certificate: Certificate) -> Report:
        """Keep a certificate under this name, and verify it."""
        self.certificates[name], self.reports[name] = certificate, verify(certificate)
        return self.reports[name]

    def box(self, name: str, title: str, *blocks: Block) -> Box:
        """What a kept certificate shows, under the verifier's verdict on it."""
        link = Link(f"certificates/{name}.html", f"certificates/{name}.json")
        return Box(title, [*blocks, link], Mark(self.reports[name].verdict))

    def add(self, name: str, certificate: Certificate, title: str, *blocks: Block) -> Box:
        self.check(name, certificate)
        return self.box(name, title, *blocks)

    def lesson(self, name: str, examples: Iterable[Example], title: str, *blocks: Block) -> Box:
        return self.add(name, LessonCertificate(tuple(examples)), title, *blocks)


def example(setting: Setting, names: Sequence[str], *claims: str) -> Example:
    """The exact values of these quantities, and claims about them for the verifier to decide."""
    exact = quantities(setting)
    return Example(setting, {name: str(exact[name]) for name in names}, claims)


def value(found: Example, name: str) -> Fraction:
    return Fraction(found.values[name])
