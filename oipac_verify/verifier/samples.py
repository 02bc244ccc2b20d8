"""Checking sample sizes: each answer is put back into its law."""

from oipac_verify.bounds.arguments import count, probability, proportion
from oipac_verify.bounds.decimals import exact_text, shown_above
from oipac_verify.errors import InputError
from oipac_verify.formats.container import Document
from oipac_verify.formats.samples import SamplesCertificate
from oipac_verify.specification.laws import Law, assumptions, facts, laws, suffices
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Status

__all__ = ["PINS", "check"]

PINS: frozenset[str] = frozenset()


def check(document: Document, options: Options) -> Findings:
    """Decide a samples certificate."""
    certificate = SamplesCertificate.from_document(document)
    known = laws(certificate)
    if not certificate.answers:
        raise InputError("the certificate has no answers, so it claims nothing")
    if others := certificate.answers.keys() - known.keys():
        raise InputError(f"the law {min(others)!r:.40} is not one of {', '.join(known)}")
    checks = tuple(_check_answer(certificate, name, law) for name, law in known.items())
    if options.delta is not None and certificate.delta is not None:
        own, asked = (probability(delta, "delta") for delta in (certificate.delta, options.delta))
        if own > asked:
            detail = f"the answers are for δ = {exact_text(own)}, which is more than your --delta"
            checks += (Check("delta", Status.UNDECIDED, detail),)
    return Findings(checks, facts(certificate), assumptions(certificate))


def _check_answer(certificate: SamplesCertificate, name: str, law: Law) -> Check:
    enough = suffices(certificate, law)
    if name not in certificate.answers:
        return Check(name, Status.NOTE, "not claimed")
    text, unknown = certificate.answers[name], certificate.unknown
    if unknown == "samples":
        m = count(text, name)
        valid, smaller = enough(m), law.monotone and m > 1 and enough(m - 1)
        what = "is the least number of samples with" if law.monotone else "is enough for"
        detail, vacuous = f"{m:,} {what} {law.formula}", False
    else:
        bound = proportion(text, name)
        valid, smaller = bound == 1 or (bound > 0 and enough(bound)), False
        detail, vacuous = f"{unknown} ≤ {shown_above(bound)}, by {law.formula}", bound == 1
    if valid is False or smaller:
        reason = "is not the least" if smaller else "is too small"
        detail = f"the answer for {unknown} {reason} for {law.formula}"
        return Check(name, Status.REFUTED, detail, "Arb", witness={unknown: text})
    if valid is None or smaller is None:
        return Check(name, Status.UNDECIDED, f"the two sides of {law.formula} are too close", "Arb")
    values = {unknown: text, "rests_on": list(law.assumed)}
    return Check(name, Status.HOLDS, detail, "Arb", vacuous, values=values)
