"""The verifier's entry point: read a certificate and hand it to the checker of its kind."""

import os
from importlib import import_module
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.formats.container import Certificate, Document, kind_of, read_document
from oipac_verify.formats.files import PathLike
from oipac_verify.formats.numbers import long_integers
from oipac_verify.verifier.options import PIN_NAMES, Options
from oipac_verify.verifier.outcome import Check, Findings, Report, Status

__all__ = ["verify"]

# Each module has `check(document, options) -> Findings`, and `PINS`, the pins that it checks.
_CHECKERS = {
    "cube": "cube.check",
    "run": "run",
    "proof": "proof",
    "selection": "selection",
    "samples": "samples",
    "experiment": "experiment.check",
    "lesson": "lesson",
}


def verify(certificate: Certificate | Document | PathLike, **options: Any) -> Report:
    """Decide a certificate of any kind, given as an object, a dictionary or a file.

    The keyword arguments are the fields of `Options`. A certificate or table that cannot be read
    gives the verdict "malformed"; only an impossible option raises InputError.

    >>> verify({"format": "oipac-certificate", "version": 2})
    <Report None: malformed, 1 checks>
    """
    settings = Options(**options)
    path = os.fspath(certificate) if isinstance(certificate, str | os.PathLike) else None
    kind = None
    try:
        with long_integers():
            document = _document(certificate)
            kind = kind_of(document)
            found = _check(kind, document, settings)
    except InputError as error:
        found = Findings((Check("input", Status.MALFORMED, str(error)),))
    return Report(found.checks, found.facts, found.assumptions, path=path, kind=kind)


def _document(certificate: Certificate | Document | PathLike) -> Document:
    # An object goes through the schema too: its constructor checks no types.
    if isinstance(certificate, Certificate):
        return certificate.to_document()
    return certificate if isinstance(certificate, dict) else read_document(certificate)


def _check(kind: str, document: Document, options: Options) -> Findings:
    if kind not in _CHECKERS:
        raise InputError(f"the kind {kind!r:.40} is unknown; the kinds are {', '.join(_CHECKERS)}")
    checker = import_module(f"oipac_verify.verifier.{_CHECKERS[kind]}")
    found: Findings = checker.check(document, options)
    unchecked = tuple(
        Check(f"pin.{name}", Status.UNDECIDED, f"a {kind} certificate has no {name} to compare")
        for name in PIN_NAMES
        if getattr(options, name) is not None and name not in checker.PINS
    )
    return Findings(found.checks + unchecked, found.facts, found.assumptions)
