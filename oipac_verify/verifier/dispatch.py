"""The verifier's entry point: read a certificate and hand it to the checker of its kind."""

import os
from dataclasses import replace
from importlib import import_module
from typing import Any

from oipac_verify.errors import InputError, OutputError
from oipac_verify.formats.container import Document, Source, document_of, kind_of
from oipac_verify.runtime.settings import long_integers
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Findings, Report, Status

__all__ = ["verify"]

# Each module has `check(document, options) -> Findings`, and `PINS`, the pins that it checks.
_CHECKERS = {
    "cube": "cube.check",
    "local": "local.check",
    "run": "run",
    "proof": "proof.check",
    "selection": "selection.check",
    "samples": "samples",
    "experiment": "experiment.check",
    "lesson": "lesson",
}

_LONG_BITS = 2000


def verify(certificate: Source, **options: Any) -> Report:
    """Decide a certificate of any kind.

    Parameters
    ----------
    certificate: a maker's result, a certificate, its dictionary, or the path of its file.
    options: the auditor's table as `data`, `delta`, `seed`, `timeout`, and pins such as
        `hypotheses` and `label`. They are the fields of `verifier.options.Options`.

    Returns a `Report`, which is true only if the verdict is "verified". A certificate or table
    that cannot be read is "malformed". Raises InputError only for an impossible option.

    >>> verify({"format": "oipac-certificate", "version": 99})
    <Report None: malformed, 1 checks>
    """
    settings = Options(**options)
    path = os.fspath(certificate) if isinstance(certificate, str | os.PathLike) else None
    kind = None
    try:
        with long_integers():
            document = document_of(certificate)
            kind = kind_of(document)
            found = _check(kind, document, settings)
    except OutputError as error:
        found = Findings((Check("export", Status.UNDECIDED, str(error)),))
    except InputError as error:
        found = Findings((Check("input", Status.MALFORMED, str(error)),))
    return Report(found.checks, found.facts, found.assumptions, path=path, kind=kind)


def _check(kind: str, document: Document, options: Options) -> Findings:
    if kind not in _CHECKERS:
        raise InputError(f"the kind {kind!r:.40} is unknown; the kinds are {', '.join(_CHECKERS)}")
    checker = import_module(f"oipac_verify.verifier.{_CHECKERS[kind]}")
    found: Findings = checker.check(document, options)
    unchecked = tuple(
        Check(f"pin.{name}", Status.UNDECIDED, f"a {kind} certificate has no {name} to compare")
        for name in options.pins
        if name not in checker.PINS
    )
    checks = tuple(
        replace(check, witness=_portable(check.witness), values=_portable(check.values))
        for check in found.checks
    )
    return Findings(checks + unchecked, _portable(found.facts), found.assumptions)


def _portable(value: Any) -> Any:
    """A copy with very long integers as text, since Python by default will not print them."""
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_portable, value))
    return str(value) if isinstance(value, int) and value.bit_length() > _LONG_BITS else value
