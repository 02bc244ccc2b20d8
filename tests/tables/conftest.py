import pytest

from oipac_verify.formats.tables import delimited, features


@pytest.fixture(params=["small", "large"])
def saved(request, tmp_path, monkeypatch):
    """Save text as a file, to be read once as small files are and once as large ones are."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "_SMALL_LENGTH", 0)
        monkeypatch.setattr(features, "_SHORT", 0)

    def save(text, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save
