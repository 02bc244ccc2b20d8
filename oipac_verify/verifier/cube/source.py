"""What the auditor brings to a cube: a class, a table with its labels, and further cuts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, is_builtin, reads_predictions, resolve, trace_of
from oipac_verify.errors import InputError
from oipac_verify.formats.arrays import IntArray, decode_array
from oipac_verify.formats.cube import CubeCertificate, check_points, check_vertices
from oipac_verify.formats.patterns import to_strings
from oipac_verify.formats.tables import TableRecord
from oipac_verify.verifier.cube.instance import AS_GIVEN
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status, decided

__all__ = ["check_source", "read_cuts"]

_CHOICES = ("label", "features", "ignore", "rows", "positive")


def read_cuts(given: Any, n: int) -> list[NDArray[Any]]:
    """The auditor's sets of vertices, held to the rules for a certificate's own."""
    cuts = []
    try:
        for cut in () if given is None else given:
            listed = [v.item() if isinstance(v, np.generic) else v for v in cut]
            cuts.append(decode_array(IntArray, listed))
            check_vertices(cuts[-1], n)
    except (TypeError, ValueError) as error:
        raise InputError(f"your cut cannot be used: {error}") from error
    return cuts


def check_source(
    certificate: CubeCertificate, options: Options
) -> tuple[Findings, NDArray[Any] | None]:
    """Whether the certificate is about the auditor's problem, and its points if they were found."""
    checks, points, record = _rebuild(certificate, options)
    facts, assumption = {}, AS_GIVEN
    if source := certificate.source:
        facts["class"] = source.hypotheses
        taken = "the certificate's points and any labels are the intended ones"
        if source.table:
            taken = "the trace and any labels come from the class and the table named above"
        assumption = f"{taken}; --data rebuilds them from a table"
    if record:
        facts["table"] = record.describe()
    return Findings(tuple(checks), facts, (assumption,) if options.data is None else ()), points


def _rebuild(
    certificate: CubeCertificate, options: Options
) -> tuple[list[Check], NDArray[Any] | None, TableRecord | None]:
    """Rebuild the trace from the auditor's table, or else from the certificate's own points.

    Returns the checks, the points if they were found, and the record, which describes the auditor's
    table if that was read.
    """
    checks: list[Check] = []
    source = certificate.source
    record, points = (source.table, source.points) if source else (None, None)
    if options.data is None:
        uncheckable = (*_CHOICES, "hypotheses") if points is None else _CHOICES
        if any(getattr(options, pin) is not None for pin in uncheckable):
            checks.append(
                Check("source", Status.UNDECIDED, "the problem can be pinned only with --data")
            )
        if points is None:
            return checks, None, record
    if options.hypotheses is not None:
        hypotheses = resolve(options.hypotheses)
        if source:
            names = {"certificate": source.hypotheses, "auditor": hypotheses.name}
            named = resolve(source.hypotheses).name if is_builtin(source.hypotheses) else None
            same = hypotheses.name in (source.hypotheses, named)
            checks.append(decided("source.class", same, f"the class is {hypotheses.name}", names))
    else:
        try:
            hypotheses = resolve(source.hypotheses if source else "")
        except InputError:
            detail = "the certificate names no built-in class: give yours with --class"
            checks.append(Check("source", Status.UNDECIDED, detail))
            return checks, None, record
    if points is not None:
        name = "source.trace" if options.data is None else "source.points"
        checks.append(
            _check_trace(name, certificate, hypotheses, points, "the certificate's points")
        )
    if options.data is None:
        return checks, points, record
    from oipac_verify.formats.tables import Selection, read_sample
    from oipac_verify.verifier.table import check_table

    predictions = reads_predictions(hypotheses)
    if record:
        sample, compared = check_table(record, options, predictions=predictions)
        checks += compared
    else:
        pins = {pin: getattr(options, pin) for pin in (*_CHOICES, "header")}
        sample = read_sample(options.data, Selection(**pins), predictions=predictions)
    if sample is None:
        return checks, None, record
    check_points(len(sample.points), "; choose the certificate's rows with --rows")
    checks.append(
        _check_trace("source.trace", certificate, hypotheses, sample.points, "the table's rows")
    )
    if labeled := certificate.leave_one_out:
        if sample.labels is None:
            checks.append(
                Check("source.labels", Status.UNDECIDED, "no label column: name one with --label")
            )
        else:
            sides = {"certificate": labeled.labels, "table": to_strings(sample.labels[None] > 0)[0]}
            same = labeled.labels == sides["table"]
            checks.append(decided("source.labels", same, "the labels are the table's", sides))
    return checks, sample.points, record and sample.record


def _check_trace(
    name: str,
    certificate: CubeCertificate,
    hypotheses: HypothesisClass,
    points: NDArray[Any],
    where: str,
) -> Check:
    stated, rebuilt = set(certificate.trace), set(to_strings(trace_of(hypotheses, points)))
    differences = {"only_in_certificate": stated - rebuilt, "only_in_class": rebuilt - stated}
    values = {side: min(patterns) for side, patterns in differences.items() if patterns}
    claim = f"the trace is that of {hypotheses.name} on {where}"
    return decided(name, stated == rebuilt, claim, values)
