"""Explaining a certificate: verify it, then let its kind put the findings into words."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from oipac_verify.errors import InputError
from oipac_verify.formats.container import Document, Source, document_of, read_document
from oipac_verify.report import findings
from oipac_verify.report.blocks import Box, Explorer, Section
from oipac_verify.report.explanation import Explanation
from oipac_verify.report.render.as_text import blocks_text
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import check_output
from oipac_verify.runtime.settings import long_integers
from oipac_verify.verifier.dispatch import verify
from oipac_verify.verifier.options import Options
from oipac_verify.verifier.outcome import Check, Report, Status

__all__ = ["explain", "explain_report", "one_screen"]

_SCREEN_ROWS = 22


def explain(
    certificate: Source,
    *,
    output: PathLike | None = None,
    show_rows: bool = False,
    **options: Any,
) -> Explanation:
    """Verify a certificate of any kind, and explain the outcome. Costs little more than `verify`.

    Parameters
    ----------
    certificate
        A file, a certificate or a maker's result. A forged or malformed one is explained too.
    output
        The .html page to write.
    show_rows
        Whether a run's page shows its first rows. By default it shows none.
    **options
        Those of `verify`, such as `data` and `seed`.

    Returns
    -------
    Explanation
        True only if the certificate is verified. Its `report` has the verdict.

    Raises
    ------
    InputError
        For an impossible option, or a file that cannot be opened or written.

    Examples
    --------
    >>> from oipac_verify import certify
    >>> explanation = explain(certify(hypotheses="thresholds", points=3))
    >>> str(explanation.report.verdict), explanation.sections[0].title
    ('verified', 'The cube')
    """
    Options(**options)
    if output is not None:
        inputs = (certificate, options.get("data"))
        check_output(output, *(x for x in inputs if isinstance(x, str | os.PathLike)))
        if Path(output).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"cannot write {output}: a page's name ends in .html")
    document, report = _verified(certificate, options)
    explanation = explain_report(document, report, Path(report.path or "").name, show_rows)
    if output is not None:
        explanation.save(output)
    return explanation


def explain_report(
    document: Document | None, report: Report, name: str, show_rows: bool = False
) -> Explanation:
    """The explanation of the verifier's report on this very document; `name` is its file's."""
    with long_integers():
        sections = [*_sections(document, report, show_rows), findings.checks_section(report)]
        _headline, *answer = findings.answer(report)
    kind = f"{report.kind} certificate".capitalize() if document else "Certificate"
    title = f"{kind}: {name}" if name else kind
    return Explanation(title, findings.summary(report), sections, answer, report)


def one_screen(explanation: Explanation, report: Report) -> str:
    """The answer and, if the screen has room for it, the arithmetic of the first failure."""
    text, first = str(report), explanation.sections[0]
    box = first.blocks[0] if first.title == findings.FAILS else None
    if isinstance(box, Explorer):
        box = box.remarks[0]
    # A box of one sentence would only repeat the answer.
    if not isinstance(box, Box) or len(box.blocks) == 1:
        return text
    with long_integers():
        longer = f"{text}\n## {first.title}\n{blocks_text([box])}"
    return longer if longer.count("\n") < _SCREEN_ROWS else text


def _verified(certificate: Source, options: dict[str, Any]) -> tuple[Document | None, Report]:
    """The document, or None if it is unusable, and the report on it.

    The file is read only once, so the page shows the very bytes that were verified.
    """
    path = None
    if not isinstance(certificate, str | os.PathLike):
        document = document_of(certificate)
    else:
        path = os.fspath(certificate)
        try:
            document = read_document(path)
        except InputError as error:
            if isinstance(error.__cause__, OSError):
                raise
            hint = "; `oipac prove -o` makes one from a claim file" * path.endswith(".toml")
            fault = Check("input", Status.MALFORMED, f"{error}{hint}")
            return None, Report((fault,), path=path, kind=None)
    report = replace(verify(document, **options), path=path)
    unusable = any(check.name == "input" for check in report.checks)
    return None if unusable else document, report


def _sections(document: Document | None, report: Report, show_rows: bool) -> list[Section]:
    if document is None:
        return findings.failure_sections(report)
    kind = import_module(f"{__package__}.kinds.{report.kind}")
    sections: list[Section] = kind.sections(document, report)
    if show_rows and report.kind == "run":
        sections.append(kind.rows_section(document))
    return sections
