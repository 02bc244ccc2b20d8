"""That the certificate is about the auditor's problem: this class, these rows, these labels."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from oipac_verify.classes import HypothesisClass, is_builtin, reads_predictions, resolve, trace_of
from oipac_verify.errors import InputError
from oipac_verify.formats.cube import CubeCertificate, check_points
from oipac_verify.formats.patterns import to_strings
from oipac_verify.formats.tables import Selection, read_sample
from oipac_verify.verifier.cube.instance import decided
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Status
from oipac_verify.verifier.table import TABLE_PINS, check_table

__all__ = ["check_source", "unconfirmed"]


def check_source(certificate: CubeCertificate, options: Options) -> Iterator[Check]:
    """Rebuild the trace from the auditor's table, or else from the certificate's own points."""
    source = certificate.source
    record, points = (source.table, source.points) if source else (None, None)
    if options.data is None:
        uncheckable = (*TABLE_PINS, "hypotheses") if points is None else TABLE_PINS
        if any(getattr(options, pin) is not None for pin in uncheckable):
            yield Check("source", Status.UNDECIDED, "the problem can be pinned only with --data")
        if points is None:
            return
    if options.hypotheses is not None:
        hypotheses = resolve(options.hypotheses)
        if source:
            names = {"certificate": source.hypotheses, "auditor": hypotheses.name}
            named = resolve(source.hypotheses).name if is_builtin(source.hypotheses) else None
            same = hypotheses.name in (source.hypotheses, named)
            yield decided("source.class", same, f"the class is {hypotheses.name}", names)
    else:
        try:
            hypotheses = resolve(source.hypotheses if source else "")
        except InputError:
            detail = "the certificate names no built-in class: give yours with --class"
            yield Check("source", Status.UNDECIDED, detail)
            return
    if points is not None:
        name = "source.trace" if options.data is None else "source.points"
        yield _check_trace(name, certificate, hypotheses, points, "the certificate's points")
    if options.data is None:
        return
    predictions = reads_predictions(hypotheses)
    if record:
        sample, checks = check_table(record, options, predictions=predictions)
        yield from checks
    else:
        pins = {pin: getattr(options, pin) for pin in (*TABLE_PINS, "header") if pin != "data"}
        sample = read_sample(options.data, Selection(**pins), predictions=predictions)
    if sample is None:
        return
    check_points(len(sample.points), "; choose the certificate's rows with --rows")
    yield _check_trace("source.trace", certificate, hypotheses, sample.points, "the table's rows")
    if labeled := certificate.leave_one_out:
        if sample.labels is None:
            yield Check("source.labels", Status.UNDECIDED, "no label column: name one with --label")
        else:
            sides = {"certificate": labeled.labels, "table": to_strings(sample.labels[None] > 0)[0]}
            same = labeled.labels == sides["table"]
            yield decided("source.labels", same, "the labels are the table's", sides)


def unconfirmed(certificate: CubeCertificate, options: Options) -> tuple[str, ...]:
    """What only the auditor's table could confirm, if there is none."""
    if options.data is not None:
        return ()
    source = certificate.source
    if source is None:
        taken = "the trace and any labels are the intended ones"
    elif source.table:
        taken = "the trace and any labels come from the class and the table named above"
    else:
        taken = "the certificate's points and any labels are the intended ones"
    return (f"{taken}; --data rebuilds them from a table",)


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
