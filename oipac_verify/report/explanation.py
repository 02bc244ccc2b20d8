"""An explanation as a whole, and its two forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from oipac_verify.report.blocks import Block, Section
from oipac_verify.runtime.files import PathLike
from oipac_verify.runtime.output import write_text
from oipac_verify.verifier.outcome import Report

__all__ = ["Explanation"]


@dataclass(frozen=True, repr=False)
class Explanation:
    """A page. `str()` gives all of it as text, and a notebook displays it.

    It opens with the `summary`, and with the `answer` that the terminal gives. Where a certificate
    is explained, `report` holds the verifier's findings, and this is true only if it is verified.
    """

    title: str
    summary: str
    sections: Sequence[Section]
    answer: Sequence[Block] = ()
    report: Report | None = None

    def html(self) -> str:
        """One page that needs no other file and no network."""
        from oipac_verify.report.render.as_html import page

        return page(self)

    def save(self, path: PathLike) -> None:
        """Write the page atomically."""
        write_text(path, self.html())

    def __bool__(self) -> bool:
        return self.report is None or bool(self.report)

    def __str__(self) -> str:
        from oipac_verify.report.render.as_text import text

        return text(self)

    def __repr__(self) -> str:
        return f"<Explanation {self.title!r}, {len(self.sections)} sections>"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<div><iframe title="{escape(self.title)}" sandbox="allow-scripts allow-downloads" '
            'style="width:100%;height:46rem;border:0"'
            f' srcdoc="{escape(self.html())}"></iframe></div>'
        )
