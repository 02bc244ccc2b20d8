"""A paper's files as one run of tokens, with its inputs read and its macros expanded."""

import os
import re
from contextlib import suppress
from pathlib import Path

from oipac_verify.errors import InputError, LimitError
from oipac_verify.prover.latex.macros import Macros
from oipac_verify.prover.latex.tokens import Stream, Token, joined, tokenize
from oipac_verify.runtime.files import PathLike, read_bytes

__all__ = ["MAX_INPUTS", "MAX_PAPER_BYTES", "MISSING", "OPEN_ENDED", "STATEMENTS", "Paper"]

MAX_PAPER_BYTES = 2**21
MAX_INPUTS = 500
MISSING = "missing "
"""Starts the text of a token that says why an input was not read."""
OPEN_ENDED = "_open"
"""Ends the name of an environment that stands for a heading in Markdown."""
STATEMENTS = "theorem|lemma|proposition|corollary|claim|fact|remark|example|conjecture|exercise"

_LATEX_SUFFIXES = (".tex", ".ltx", ".latex")
_HEADING = rf"(?i:{STATEMENTS})(?: [A-Z]?[\d.]*\d)?"
_MARKUP = r"^[ \t>]*(?:#+ *)?[*_]*"
# Markdown's structure in LaTeX's words. No rewriting changes the number of a line.
_FROM_MARKDOWN = (
    (r"[^\S\n]", " "),
    (r"(?s)^ *```math *$(.*?)^ *```", r"$$\1$$"),
    (r"(?s)^ *(```|~~~).*?^ *\1", r"\\begin{comment}\g<0>\\end{comment}"),
    (r"(?<![$`])`[^`\n]+`(?![$`])", " "),
    (r"\$`|`\$", "$"),
    (r"(?<!\\)%(?! *(?i:oipac) *:)", r"\\%"),
    (r"<!-- *((?i:oipac) *:.*?)-->", r"% \1"),
    (r"(?s)<!--.*?-->", r"\\begin{comment}\g<0>\\end{comment}"),
    (r"(?<![$\\])\$(?=\d[\d,.]*[kMB]?[ ,.]+[A-Za-z]{2,}\b[^$\n]*(?:$| \$\S))", ""),
    (rf"{_MARKUP}Proof of ({_HEADING})[*_]*[.:]?", r"\\begin{proof_open}[\\ref{\1}]"),
    (rf"{_MARKUP}Proof[*_]*(?:[.:]|$)", r"\\begin{proof_open}\\relax "),
    (rf"{_MARKUP}({_HEADING})[*_]* *(?=[(:]|\.(?!\d)|$)", r"\\begin{lemma_open}\\label{\1}"),
    (r"∎|□|\bQ\.?E\.?D\b\.?", r"\\end{proof}"),
    (r"^#+ |^\d+(?:\.\d+)* (?=[A-Z][^.$\n]*$)", r"\\section{}"),
    (r"^[ \t]*(?:[-*•]|\d+[.)]) (?=[A-Z])", r"\\item "),
    (r"^(?:> ?)+", ""),
)


class Paper:
    """The `tokens` of a paper, and the `files` that they came from.

    Only files inside the paper's own folder are opened, and none is run. Raises InputError if the
    paper cannot be read, and LimitError past a limit.
    """

    def __init__(self, path: PathLike) -> None:
        self.path, self.files = Path(path), list[Path]()
        self._folder = Path(os.path.realpath(self.path.parent))
        self._open: list[Path] = []
        self._inputs = 0
        inputs = dict.fromkeys((r"\input", r"\include", r"\subfile"), self._input)
        imports = dict.fromkeys((r"\import", r"\subimport"), self._import)
        ends = {r"\oipac@end": self._close, r"\endinput": self._end_input}
        self._macros = Macros({**inputs, **imports, **ends, r"\usepackage": self._package})
        text = self._text(self.path)
        is_whole = re.search(r"(?m)^[ \t]*\\documentclass", text) is not None
        self.is_latex = is_whole or self.path.suffix.lower() in _LATEX_SUFFIXES
        if not self.is_latex:
            for pattern, replacement in _FROM_MARKDOWN:
                text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        elif not is_whole:
            self._borrow_preamble()
        self._open.append(Path(os.path.realpath(path)))
        self.tokens = self._macros.expand(tokenize(text, str(path)))

    def _text(self, path: Path) -> str:
        self.files.append(path)
        return _source(path)

    def _borrow_preamble(self) -> None:
        """Take the macros of the file in this folder that inputs the paper, if there is one."""
        call = re.compile(rf"\\(input|include)\b\W*{re.escape(self.path.stem)}(\.tex)?[}}\s]")
        for other in sorted(self.path.parent.glob("*.tex"))[:MAX_INPUTS]:
            with suppress(InputError):
                text = _source(other) if self._is_inside(other) else ""
                preamble, found, body = text.partition(r"\begin{document}")
                if found and call.search(body):
                    self.files.append(other)
                    self._macros.expand(tokenize(preamble, str(other)))
                    return

    def _is_inside(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return real.is_relative_to(self._folder) and os.path.isfile(real)  # noqa: PTH113

    def _input(self, token: Token, stream: Stream, folder: str = "") -> list[Token]:
        name = stream.argument() if stream.peek() == "{" else _bare_name(stream)
        wanted = os.path.join(folder, self._macros.text_of(name).strip('"'))  # noqa: PTH118
        places = (self.path.parent, Path(token.file).parent)
        paths = (place / (wanted + suffix) for place in places for suffix in (".tex", ""))
        path = next(filter(self._is_inside, paths), None)
        if path is None:
            return [token._replace(text=f"{MISSING}{wanted} is no file inside the paper's folder")]
        if (real := Path(os.path.realpath(path))) in self._open:
            return [token._replace(text=f"{MISSING}{wanted} inputs itself")]
        self._inputs += 1
        if self._inputs > MAX_INPUTS:
            raise LimitError(f"{self.path} is past the limit of {MAX_INPUTS} inputs")
        try:
            text = self._text(path)
        except InputError as error:
            return [token._replace(text=f"{MISSING}{error}")]
        self._open.append(real)
        if r"\documentclass" in text:
            text = re.sub(r"\\(begin|end)\{document\}", "", text)
        return [*tokenize(text, os.path.normpath(path)), Token(r"\oipac@end")]

    def _import(self, token: Token, stream: Stream) -> list[Token]:
        return self._input(token, stream, joined(stream.argument()))

    def _close(self, _: Token, __: Stream) -> list[Token]:
        del self._open[-1:]
        return []

    def _end_input(self, token: Token, stream: Stream) -> list[Token]:
        while stream and stream.waiting[-1].file == token.file:
            stream.pop()
        return []

    def _package(self, _: Token, stream: Stream) -> list[Token]:
        """Take the macros of the author's own packages, and none of their text."""
        stream.option()
        for name in joined(stream.argument()).split(","):
            path = self.path.parent / f"{name.strip()}.sty"
            if path not in self.files and self._is_inside(path):
                with suppress(InputError):
                    self._macros.expand(tokenize(self._text(path), str(path)))
        return []


def _source(path: Path) -> str:
    """A file's text. Older sources have bytes that are not UTF-8, in names and comments.

    Each becomes a replacement character, which makes any formula that holds it unread.
    """
    text = read_bytes(path, limit=MAX_PAPER_BYTES).decode("utf-8-sig", errors="replace")
    if text.startswith("%PDF"):
        raise InputError(f"{path} is a PDF; give the paper's LaTeX source")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it with the UTF-8 encoding")
    return re.sub(r"\r\n?", "\n", text)


def _bare_name(stream: Stream) -> list[Token]:
    name = []
    while len(stream.ahead()) == 1 and stream.ahead() not in " }":
        name.append(stream.pop())
    return name
