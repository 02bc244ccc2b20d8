"""Writing to the standard streams, which may be closed, full, or unable to encode mathematics."""

import codecs
import io
import os
import unicodedata
from typing import TextIO

__all__ = ["deliver"]

_SPELLINGS = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "–": "-", "·": "*", "√": "sqrt"},
    **{"Σ": "Sum", "²": "^2", "′": "'", "…": "...", "“": '"', "”": '"', "⌊": "floor(", "⌋": ")"},
    **{"✓": "+", "✗": "x", "◇": "*", "◆": "*", "○": "o", "→": "->", "←": "<-", "⇒": "=>"},
}


def deliver(text: str, stream: TextIO | None) -> None:
    """Write all of the text, or as much as its reader wants. Raises OSError if the device fails."""
    if stream is None or not text:
        return
    if isinstance(stream, io.TextIOWrapper):
        codecs.register_error(__name__, _spell)
        stream.reconfigure(errors=__name__)
    try:
        # An unbuffered stream hides a short write, but then fails on the next one.
        print(text[:-1], end=text[-1], file=stream, flush=True)
    except OSError as error:
        # Python would try the buffer again at exit, and change the exit code to 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def _spell(error: UnicodeError) -> tuple[str, int]:
    """A character that the encoding lacks, in ASCII."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    character = error.object[error.start]
    _, greek, letter = unicodedata.name(character, "").partition("GREEK SMALL LETTER ")
    fallback = letter.lower() if greek else ascii(character)[1:-1]
    return _SPELLINGS.get(character, fallback), error.start + 1
