import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oipac_verify.classes.vertices import from_vertices, to_vertices
from oipac_verify.errors import InputError, LimitError
from oipac_verify.formats.patterns import to_matrix, to_strings
from oipac_verify.formats.trace_file import read_patterns


@pytest.mark.parametrize(
    "text",
    [
        "+--\n++-\n",
        "\ufeff+--\r\n\r\n++-\r\n+--",
        "# a title\r+-- # a note\r  ++-\t",
        '\'+−−\n"++–",,\n',
        "+ - -\n+,+,-\n",
        "100\n1;1;0\n",
        "[1, -1, -1],\n+1 +1 -1\n",
    ],
)
def test_trace_files_as_people_save_them(tmp_path, text):
    (tmp_path / "trace.txt").write_bytes(text.encode())
    assert read_patterns(tmp_path / "trace.txt") == ("+--", "++-")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("# nothing\n", "holds no patterns"),
        ("++-\n\n+-\n", "line 3: this pattern has 2 points, but the one on line 1 has 3"),
        ("++-\n+—\n", "line 2: '\\+—' is not a pattern"),
        ("1,0,-1\n", "line 1: '1,0,-1' is not a pattern"),
        ("++-\n#NAME?\n", "line 2: '#NAME\\?' is not a pattern"),
        ("+- -+\n", "line 1: '\\+- -\\+' is not a pattern"),
        ("+,,-\n", "line 1: '\\+,,-' is not a pattern"),
    ],
)
def test_refused_trace_files(tmp_path, text, reason):
    (tmp_path / "trace.txt").write_bytes(text.encode())
    with pytest.raises(InputError, match=reason):
        read_patterns(tmp_path / "trace.txt")


@given(
    st.integers(1, 62).flatmap(
        lambda n: st.lists(st.text("+-", min_size=n, max_size=n), min_size=1)
    )
)
def test_bit_p_is_character_p(patterns):
    vertices = to_vertices(to_matrix(patterns))
    assert vertices.tolist() == [sum(2**p for p, c in enumerate(s) if c == "+") for s in patterns]
    assert to_strings(from_vertices(vertices, len(patterns[0]))) == tuple(patterns)


@pytest.mark.parametrize(
    ("patterns", "reason"),
    [([], "at least one"), (["+", "+-"], "one length"), (["+é"], "other than"), ("+-", "a list")],
)
def test_refused_patterns(patterns, reason):
    with pytest.raises(InputError, match=reason):
        to_matrix(patterns)


def test_a_vertex_never_wraps():
    with pytest.raises(LimitError, match="limit of 62"):
        to_vertices(np.ones((1, 63), bool))
