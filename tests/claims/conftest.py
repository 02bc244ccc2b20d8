import pytest


@pytest.fixture
def write(tmp_path):
    """Write a claim file and return its path."""

    def write(text, name="claims.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def linked(request):
    """The text of a file with an assumed claim, a lemma, and a claim that uses both."""
    return (request.config.rootpath / "examples" / "linked.toml").read_text("utf-8")
