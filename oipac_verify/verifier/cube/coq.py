"""A cube certificate as a Coq file: the verified checker, the data, and a theorem for each claim.

Only numbers are copied from the certificate, so none of its text can become Coq's input.
"""

import os
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from textwrap import fill

from oipac_verify.classes.vertices import vertices_of
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.bound import Bound
from oipac_verify.formats.container import Source, document_of, kind_of
from oipac_verify.formats.cube import CubeCertificate, Orientation, Weights
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import check_output, write_text
from oipac_verify.specification.claims.ledgers import proofs_folder
from oipac_verify.verifier.cube.sweeps import paper_bound

__all__ = ["checker_text", "claims_text", "export_coq"]

MAX_POINTS = 10
MAX_BITS = 1024


def export_coq(certificate: Source, output: PathLike) -> None:
    """Write a file that `coqc` accepts only if a cube's claims about its trace are true.

    The file needs only Coq's standard library. Nothing is decided here: a false claim gives a file
    that `coqc` rejects. Coq does not check where the trace and labels come from.

    Parameters
    ----------
    certificate
        A cube certificate, as a result, an object, a dictionary or a file.
    output
        The .v file to write.

    Raises
    ------
    InputError
        If the certificate is malformed, of another kind or past 10 points, or if Coq would not
        take the file's name.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from oipac_verify import certify
    >>> with TemporaryDirectory() as folder:
    ...     export_coq(certify(hypotheses="thresholds", points=3), f"{folder}/three.v")
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*\.v", Path(output).name):
        raise InputError(
            f"cannot write {output}: Coq needs a name such as cube_1.v, which starts with a letter"
            " and has only letters, digits and _ before .v"
        )
    check_output(output, certificate if isinstance(certificate, str | os.PathLike) else None)
    document = document_of(certificate)
    if kind_of(document) != CubeCertificate.kind:
        raise InputError(
            f"Coq checks only cube certificates, not the kind {document['kind']!r:.40}"
        )
    write_text(output, f"{checker_text()}\n{claims_text(CubeCertificate.from_document(document))}")


def checker_text() -> str:
    """The checker and its proof of soundness, which are the same for every certificate."""
    return (proofs_folder() / "coq" / "cube" / "Checker.v").read_text("utf-8")


def claims_text(certificate: CubeCertificate) -> str:
    """The part of the file that follows the checker."""
    if certificate.n > MAX_POINTS:
        raise LimitError(f"{certificate.n} points are past the limit of {MAX_POINTS} for Coq")
    return "\n".join(_claims(certificate)) + "\n"


def _claims(certificate: CubeCertificate) -> Iterator[str]:
    yield "(** * Part 4. One certificate. Where its trace and labels come from is not checked. *)\n"
    yield _define("n", f"{certificate.n}%nat")
    yield _define("trace", f"map (vertex_of n) {_list(certificate.patterns.tolist())}")
    yield _define("dimension", _integer(certificate.vc_dimension))
    yield _theorem("dimension", "vc_dimension_is n trace dimension", "dimension_sound")
    if certificate.weights:
        yield from _weights("weights", certificate.weights)
        yield _theorem("weights_6", "meets_6 n trace weights", "check_6_sound")
    if certificate.rule:
        yield from _weights("rule", certificate.rule)
        claim = f"rule_meets n trace rule {_bound(certificate.rule.bound)}"
        yield _theorem("rule_bound", claim, "rule_sound")
    if certificate.orientation:
        yield from _orientation(certificate.orientation)
    if sample := certificate.leave_one_out:
        labels, predictions = vertices_of([sample.labels, sample.predictions]).tolist()
        yield _define("labels", f"vertex_of n {labels}")
        found = "map (predict tail labels) (seq 0 n), errors n tail labels, rho n trace labels"
        counts = f"{_integer(sample.errors)}, {_integer(sample.best_errors)}"
        yield _theorem("leave_one_out", f"({found}) = (vertex_of n {predictions}, {counts})")
    for i, cut in enumerate(certificate.cuts):
        yield _define(f"cut_{i}", f"among {_list(cut.vertices.tolist())}")
        yield _theorem(f"cut_{i}_edges", f"edges_are n cut_{i} {_integer(cut.edges)}")
        if cut.refutes:
            claim = f"no_orientation_meets n trace {_bound(cut.refutes)}"
            yield _theorem(f"cut_{i}_refutes", claim, f"(cut_sound _ _ _ _ _ cut_{i}_edges_holds)")


def _weights(name: str, weights: Weights) -> Iterator[str]:
    rows = ";\n  ".join(map(_list, weights.numerators.tolist()))
    yield _define(name, f"weight {_integer(weights.denominator)} [\n  {rows}]")
    yield _theorem(f"{name}_5", f"meets_5 n {name}", "check_5_sound")


def _orientation(orientation: Orientation) -> Iterator[str]:
    yield _define("tail", f"tails {_list(orientation.outgoing.tolist())}")
    yield _define("outdegrees", _list(orientation.outdegrees.tolist()))
    for name, bound in (("orientation", orientation.bound), ("eleven", paper_bound())):
        yield _theorem(name, f"algorithm_1_meets n trace tail {_bound(bound)}", "orientation_sound")
    yield _theorem("outdegrees", "outdegrees_are n tail outdegrees", "outdegrees_sound")


def _define(name: str, term: str) -> str:
    return f"Definition {name} := {term}."


def _theorem(name: str, claim: str, lemma: str | None = None) -> str:
    """`vm_cast_no_check` leaves the computation to the kernel at Qed, so it is done only once."""
    proof = f"apply {lemma}. vm_cast_no_check (eq_refl true)" if lemma else "now vm_compute"
    return f"Theorem {name}_holds : {claim}.\nProof. {proof}. Qed.\n"


def _bound(bound: Bound) -> str:
    a_squared, b = map(_fraction, bound.coefficients)
    return f"{{| a_squared := {a_squared}; b := {b}; d := Z.max 1 dimension |}}"


def _fraction(value: Fraction) -> str:
    return f"{_integer(value.numerator)} # {_integer(value.denominator)}"


def _list(values: Iterable[int]) -> str:
    items = "; ".join(map(_integer, values))
    return f"[{fill(items, 96, subsequent_indent='  ', break_long_words=False)}]"


def _integer(value: int) -> str:
    if value.bit_length() > MAX_BITS:
        raise LimitError(f"a number is past the limit of {MAX_BITS:,} bits for Coq")
    return str(value)
