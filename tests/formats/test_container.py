"""Reading and writing certificates, whatever the file holds."""

import io
import zipfile

import numpy as np
import pytest

from oipac_verify import InputError, certify, verify
from oipac_verify.formats import container
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.formats.files import atomic_write, read_text
from tests.cube.documents import plain


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=True)
    return buffer.getvalue()


@pytest.fixture
def saved(tmp_path):
    certify(hypotheses="intervals", points=4, output=tmp_path / "c.npz")
    return tmp_path / "c.npz"


def rewrite(path, changes, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)


def reason(path):
    report = verify(path)
    assert report.verdict == "malformed"
    return report.checks[0].detail


def test_both_forms_hold_the_same_content(saved):
    certificate = CubeCertificate.load(saved)
    certificate.save(text := saved.with_suffix(".JSON"))
    text.write_bytes(b"\xef\xbb\xbf" + text.read_bytes().replace(b"\n", b"\r\n"))
    assert plain(CubeCertificate.load(text)) == plain(certificate)
    rewrite(saved, {})
    assert verify(saved)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"document.npy": None}, 'no member "document"'),
        ({"array0.npy": None}, "'array0' is missing"),
        ({"extra.npy": npy(np.arange(2))}, "'extra' is not part"),
        ({"array0": npy(np.arange(2))}, "two members of one name"),
        ({"array0.npy": npy(np.array([{}]))}, "not an array of numbers"),
        ({"array0.npy": npy(np.zeros((16, 4), dtype=bool))}, "not an array of numbers"),
        ({"array0.npy": npy(np.zeros((16, 4)))}, "Expected integers"),
        ({"array0.npy": npy(np.arange(9))[:-8]}, "size it declares"),
        ({"array0.npy": b"text, not an array"}, "not a readable .npz"),
        ({"array0.npy": b"\x93NUMPY\x02\x00"}, "NPY format 1.0"),
    ],
)
def test_bad_archives(saved, changes, expected):
    rewrite(saved, changes)
    assert expected in reason(saved)


def test_an_archive_that_inflates(saved, monkeypatch):
    monkeypatch.setattr(container, "MAX_ARCHIVE_BYTES", 10**5)
    rewrite(saved, {"array0.npy": npy(np.zeros(10**5, dtype=np.int64))})
    assert "unpacks past the limit" in reason(saved)
    rewrite(saved, {}, zipfile.ZIP_STORED)
    assert "larger than the limit" in reason(saved)
    rewrite(saved, {"array0.npy": b""}, zipfile.ZIP_BZIP2)
    assert "neither stored nor deflated" in reason(saved)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "not valid JSON"),
        (b"\xff\xfe{}", "not valid JSON"),
        (b"[]", "not a certificate"),
        (b'{"format": "oipac-certificate", "version": 1}', 'no "kind"'),
        (b"[" * 50_000, "nested past the limit"),
        (b"9" * 30_000, "20,000 digits"),
    ],
    ids=range(6),
)
def test_bad_text(tmp_path, content, expected):
    (tmp_path / "c.json").write_bytes(content)
    assert expected in reason(tmp_path / "c.json")


def test_files_that_cannot_be_read(tmp_path):
    assert "cannot read" in reason(tmp_path / "absent.json")
    (tmp_path / "t.txt").write_bytes("é".encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_text(tmp_path / "t.txt", limit=99)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file_whole(saved, failure):
    before = saved.read_bytes()
    with pytest.raises((KeyboardInterrupt, InputError)), atomic_write(saved) as file:
        file.write(b"half")
        raise failure
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]
