import pytest

from oipac_verify import check
from oipac_verify.papers.passages import passages
from oipac_verify.papers.sources import Paper
from oipac_verify.papers.steps import read_steps


@pytest.fixture
def paper(tmp_path):
    """Write a paper, and give its path."""

    def write(text, name="paper.tex"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def steps(paper):
    """The steps of a text as they are read, with no search."""
    return lambda *args: read_steps(passages(Paper(paper(*args)).tokens))


@pytest.fixture
def checked(paper):
    """The reports on the steps of a text, less its definitions."""
    return lambda text: [s for s in check(paper(text), timeout=5) if s.verdict != "definition"]
