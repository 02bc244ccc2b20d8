"""The graph of which claims use which, laid out from the top down."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from oipac_verify.report.figures.diagram import Diagram, Edge, Node
from oipac_verify.report.wording import symbol

__all__ = ["dependency_graph"]

_COLUMNS = 5
_WIDTH, _HALF_HEIGHT = 150, 22
_CELL = 166 + 76j
_LONGEST_LABEL = 20


def dependency_graph(uses: Mapping[str, Sequence[str]], verdicts: Mapping[str, str]) -> Diagram:
    """`uses` lists each claim after those that it uses. A node's key is its place in that list."""
    keys = {name: str(position) for position, name in enumerate(uses)}
    rows = _rows(uses)
    columns = max(map(len, rows))
    places: dict[str, complex] = {}
    for level, row in enumerate(rows):
        middle = columns * _CELL.real / 2
        row.sort(key=lambda name: fmean([places[used].real for used in uses[name]] or [middle]))
        for column, name in enumerate(row):
            x = middle + (column - (len(row) - 1) / 2) * _CELL.real
            places[name] = complex(x, (level + 0.5) * _CELL.imag)
    nodes = [
        Node(
            keys[name],
            places[name],
            name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…",
            f"{symbol(verdicts[name])} {verdicts[name]}",
            f"step {verdicts[name]}",
            _HALF_HEIGHT,
            _WIDTH,
        )
        for name in uses
    ]
    edges = []
    for name, lemmas in uses.items():
        for lemma in dict.fromkeys(lemmas):
            start, stop = places[lemma] + _HALF_HEIGHT * 1j, places[name] - _HALF_HEIGHT * 1j
            bend = complex((start.real + 3 * stop.real) / 4, (start.imag + stop.imag) / 2)
            if abs(stop.real - start.real) < _WIDTH and (stop - start).imag > _CELL.imag:
                bend += _CELL.real  # Round the boxes in between, and not through them.
            edges.append(Edge((keys[lemma], keys[name]), start, bend, stop, (False, True)))
    size = complex(columns * _CELL.real, len(rows) * _CELL.imag)
    legend = "An arrow leads from a claim to one that uses it. Assumed claims have dashed borders."
    return Diagram("Dependencies", size, nodes, edges, legend, look="tall")


def _rows(uses: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """Each claim sits in the lowest row with room that is above all its users."""
    floors = dict.fromkeys(uses, 0)
    rows: list[list[str]] = []
    for name in reversed(list(uses)):
        height = floors[name]
        while height < len(rows) and len(rows[height]) == _COLUMNS:
            height += 1
        if height == len(rows):
            rows.append([])
        rows[height].insert(0, name)
        for lemma in uses[name]:
            floors[lemma] = max(floors[lemma], height + 1)
    return rows[::-1]
