"""A table's arrangement and its bags exactly as docs/run.md defines them, in plain Python.

A column is a list of numbers with None for a gap. A text column holds its categories' places.
"""

import hashlib

import numpy as np

WORD = 2**64


def mix(word):
    word = (word + 0x9E3779B97F4A7C15) % WORD
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB % WORD
    return word ^ word >> 31


def words(key, count):
    stream = hashlib.shake_256(key).digest(8 * count)
    return [int.from_bytes(stream[8 * i : 8 * i + 8], "little") for i in range(count)]


def shuffled(key, items):
    return [items[i] for i in sorted(range(len(items)), key=words(key, len(items)).__getitem__)]


class Column:
    def __init__(self, cells, text=False, label=False):
        numbers = [-1, 1] if label else sorted(set(cells) - {None})
        self.cells, self.values = cells, numbers + [None] * (None in cells)
        self.ordered = [] if text or len(numbers) == len(self.values) <= 2 else numbers
        self.colours = dict.fromkeys(self.values, 2**62 if label else 2**63 * bool(self.ordered))
        self.colours |= {x: min(i + 1, len(numbers) - i) for i, x in enumerate(self.ordered)}

    def colour(self):
        return sum(self.colours.values()) % WORD

    def orders(self):
        """The canonical order of the values, and whether that took breaking a tie."""
        if not self.ordered:
            return sorted(self.values, key=self.colours.get), len({*self.colours.values()}) < len(
                self.values
            )
        up, down = ([self.colours[x] for x in self.ordered[::step]] for step in (1, -1))
        numbers = self.ordered[:: 1 if up <= down else -1]
        return numbers + self.values[len(numbers) :], up == down and len(up) > 1

    def drawn(self, key):
        order = self.orders()[0]
        return shuffled(key, [order[0], order[len(self.ordered) - 1]] if self.ordered else order)


def arrange(columns, texts, labels, seed):
    """The key, the rows in order, each feature with its drawn values, and the labels' sign."""
    every = [*map(Column, columns, texts), Column(labels, label=True)]
    for _ in range(6):
        rows = [
            mix(sum(mix((c.colours[c.cells[i]] + c.colour()) % WORD) for c in every) % WORD)
            for i in range(len(labels))
        ]
        for c in every:
            for x, colour in c.colours.items():
                held = sum(row for row, cell in zip(rows, c.cells, strict=True) if cell == x)
                c.colours[x] = mix((mix(colour) + held) % WORD)
        if len({c.colour() for c in every}) == len(every) and not any(c.orders()[1] for c in every):
            break
    agree = [(c.orders()[0][0] or 0) * every[-1].orders()[0][0] > 0 for c in every]
    features = sorted(range(len(columns)), key=lambda j: (every[j].colour(), agree[j]))
    every = [*(every[j] for j in features), every[-1]]
    width = next(size for size in (1, 2, 4) if max(len(c.values) for c in every) < 256**size)
    lines = [
        b"".join(c.orders()[0].index(c.cells[i]).to_bytes(width, "big") for c in every)
        for i in range(len(labels))
    ]
    heading = f"oipac run {seed} {len(labels)} {[len(c.ordered) for c in every]}\n"
    key = hashlib.sha256(heading.encode() + b"".join(sorted(lines))).digest()
    rows = shuffled(key + b"rows", sorted(range(len(labels)), key=lines.__getitem__))
    places = shuffled(key + b"columns", range(len(features)))
    views = [(features[p], every[p].drawn(key + b"column %d" % p)) for p in places]
    return key, rows, views, every[-1].drawn(key + b"label")[-1]


def arrange_array(points, labels, seed, texts=None):
    columns = [[None if np.isnan(x) else x for x in column] for column in points.T.tolist()]
    return arrange(columns, texts or [False] * len(columns), labels.tolist(), seed)


def bag(key, index, k, exact=True):
    stream = hashlib.shake_256(key + b"bag %d" % index).digest(32 + 2 * k)
    if not exact:
        return [stream[i] < 160 for i in range(2 * k - 1)]
    t = k + int.from_bytes(stream[:32], "little") % k
    return [i < t and bool(stream[32 + i // 8] >> i % 8 & 1) for i in range(2 * k - 1)]
