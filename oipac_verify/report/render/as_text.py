"""An explanation as terminal text. A plot becomes a table, and a graph its chosen panel."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from textwrap import wrap

from oipac_verify.report.blocks import (
    Beside,
    Block,
    Box,
    Cell,
    Checklist,
    Code,
    Explorer,
    Formula,
    HandIn,
    Headline,
    Jumps,
    Link,
    Mark,
    Plot,
    Shares,
    Table,
)
from oipac_verify.report.explanation import Explanation
from oipac_verify.report.render.terminal import join_lines
from oipac_verify.report.wording import about, shortened, symbol, whole

__all__ = ["blocks_text", "text"]

_WIDTH = 96
_PLOT_ROWS = 9
_STATUS_WIDTH = 10
_CALM = ("holds", "proved", "note", "assumed", "follows", "fails")


def text(explanation: Explanation) -> str:
    """A whole page as text.

    Only our own headings and the verdict start at the margin, so no input can imitate them.
    """
    opening = [explanation.summary, *explanation.answer]
    lines = [f"# {_cell(explanation.title)}"]
    lines += _indented(line for block in opening for line in _block(block))
    for section in explanation.sections:
        lines += ["", f"## {_cell(section.title)}", "", *_indented(_blocks(section.blocks))]
    if explanation.report is not None:
        lines += ["", explanation.report.verdict.upper()]
    return "\n".join(lines)


def blocks_text(blocks: Iterable[Block]) -> str:
    """A command's answer, with no empty lines. Only a headline starts at the margin."""
    lines: list[str] = []
    for block in blocks:
        as_it_is = isinstance(block, Headline | Code | Table)
        lines += _block(block) if as_it_is else filter(None, _indented(_block(block)))
    return "\n".join(lines)


def _cell(cell: Cell) -> str:
    match cell:
        case Mark(word):
            return f"{symbol(word)} {word}"
        case Formula(words) | Link(_, words):
            return _cell(words)
        case Jumps(lead, targets):
            return _cell(lead + ", ".join(targets.values()))
        case int():
            return whole(cell)
        case tuple():
            return "; ".join(_cell(item) for item in cell if item)
    return join_lines([shortened(cell)])


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}".rstrip() for line in lines)


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for position, block in enumerate(blocks):
        if position:
            yield ""
        yield from _block(block)


def _block(block: Block) -> Iterable[str]:
    match block:
        case Beside(boxes):
            return _blocks(boxes)
        case Headline(mark, words):
            return [f"{mark.word.upper()}: {_cell(words)}"]
        case Checklist(rows):
            return [line for status, sentence in rows for line in _checked(status, sentence)]
        case Formula():
            return _indented([_cell(block)])
        case Code(lines):
            return _indented(map(_cell, lines))
        case Table():
            return _table(block)
        case Shares(parts):
            return _table(Table(("Part", "Size"), parts))
        case Plot():
            return _plot(block)
        case Explorer():
            claim = block.views[block.shown].claim
            return _blocks([*block.remarks, *[claim] * bool(claim), block.opening])
        case HandIn(name):
            return _block(f"The page saves your answers as {name}.")
        case Box(title, blocks, mark):
            heading = f"[{_cell(mark)}] {_cell(title)}" if mark else f"{_cell(title)}:"
            return [heading, *_indented(_blocks(blocks))]
    return _wrapped(_cell(block))


def _table(table: Table) -> list[str]:
    rows = [[_cell(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = list(_indented("  ".join(map(str.ljust, row, widths)) for row in rows))
    if max(map(len, lines)) <= 1.25 * _WIDTH:
        return lines
    # Too wide for columns: each row becomes a short paragraph.
    lines = []
    for first, *rest in rows[1:]:
        details = "; ".join(f"{k}: {v}" for k, v in zip(rows[0][1:], rest, strict=True) if v)
        lines += [*_wrapped(first), *_indented(_wrapped(details))]
    return list(_indented(lines))


def _checked(status: Mark, sentence: str) -> Iterator[str]:
    """Statuses that call for attention are in capitals."""
    word = status.word if status.word in _CALM else status.word.upper()
    for line in _wrapped(_cell(sentence), _WIDTH - _STATUS_WIDTH):
        yield word.ljust(_STATUS_WIDTH - 1) + " " + line
        word = ""


def _wrapped(words: str, width: int = _WIDTH) -> list[str]:
    return wrap(words, width, break_long_words=False, break_on_hyphens=False)


def _plot(plot: Plot) -> Iterator[str]:
    yield from _block(f"{plot.caption} ({plot.y_label})")
    curves = [dict(zip(series.x, series.y, strict=True)) for series in plot.series]
    every = sorted({x for curve in curves for x in curve})
    last = len(every) - 1
    shown = {every[last * step // (_PLOT_ROWS - 1)] for step in range(_PLOT_ROWS)}
    shown.update(x for curve in curves if len(curve) <= 2 for x in curve)
    rows = [
        [about(Fraction(x), 7), *(about(Fraction(str(c[x]))) if x in c else "" for c in curves)]
        for x in sorted(shown)
    ]
    yield from _table(Table([plot.x_label, *(series.name for series in plot.series)], rows))
