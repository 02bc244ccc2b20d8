"""Reading and writing certificates, whatever the file holds."""

import io
import os
import zipfile
from threading import Thread

import numpy as np
import pytest

from oipac_verify import InputError, certify, verify
from oipac_verify.formats import archive, container
from oipac_verify.formats.cube import CubeCertificate
from oipac_verify.runtime.files import read_text
from oipac_verify.runtime.output import atomic_write, check_output, write_text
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


@pytest.mark.parametrize("dtype", ["i1", ">i2", ">u4", "<u8", ">u8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_integer_type_and_either_order(saved, dtype, order):
    with np.load(saved) as archive:
        arrays = {name: archive[name] for name in archive if name != "document"}
    for name, array in arrays.items():
        arrays[name] = array.astype(">f8" if array.dtype.kind == "f" else dtype, order=order)
    rewrite(saved, {f"{name}.npy": npy(array) for name, array in arrays.items()})
    assert verify(saved)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("{[]: 1}", "not a readable .npz"),
        ("{'descr': (), 'fortran_order': False, 'shape': (0,)}", "not a readable .npz"),
        ("{'descr': 'u1', 'fortran_order': False, 'shape': (False,)}", "not a readable .npz"),
        ("{'descr': 'u1', 'fortran_order': False, 'shape': (0, -1)}", "not an array of numbers"),
        (f"{{'descr': 'u1', 'fortran_order': False, 'shape': (0, {2**40})}}", "not an array of"),
        ("{'descr': 'u1', 'fortran_order': False, 'shape': (0L,)}", "has the shape (0,)"),
    ],
)
def test_odd_headers(saved, header, expected):
    rewrite(saved, {"array0.npy": b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header.encode()})
    assert expected in reason(saved)


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ("MAX_MEMBERS", "3 members"),
        ("MAX_JSON_GROUPS", "3 lists and strings"),
        ("MAX_JSON_ITEMS", "3 items"),
        ("MAX_JSON_BYTES", "3 bytes of JSON"),
    ],
)
def test_limits_on_what_is_parsed(saved, monkeypatch, limit, expected):
    monkeypatch.setattr(archive if limit == "MAX_MEMBERS" else container, limit, 3)
    assert expected in reason(saved)


@pytest.mark.parametrize("limit", ["MAX_JSON_BYTES", "MAX_ARCHIVE_BYTES"])
def test_what_could_not_be_read_back_is_not_written(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(container if "JSON" in limit else archive, limit, 300)
    with pytest.raises(InputError, match="limit of 300 bytes"):
        certify(hypotheses="intervals", points=7, output=tmp_path / "c.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("group", ["[]", "{}", '""'])
def test_every_kind_of_group_counts_towards_the_limit(tmp_path, monkeypatch, group):
    monkeypatch.setattr(container, "MAX_JSON_GROUPS", 5)
    for count, expected in ((4, "not a certificate"), (5, "lists and strings")):
        (tmp_path / "c.json").write_text(f"[{','.join([group] * count)}]")
        assert expected in reason(tmp_path / "c.json")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_whole_but_within_the_limit(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    def through_pipe(limit):
        Thread(target=pipe.write_text, args=("12345",), daemon=True).start()
        return read_text(pipe, limit=limit)

    assert through_pipe(5) == "12345"
    with pytest.raises(InputError, match="limit of 4 bytes"):
        through_pipe(4)
    with pytest.raises(InputError, match="not a regular file"), atomic_write(pipe):
        pass


def test_an_archive_that_inflates(saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 10**5)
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
        (b"9" * 20_000, "not a certificate"),
        (b"9" * 20_001, "20,000 digits"),
    ],
    ids=range(7),
)
def test_bad_text(tmp_path, content, expected):
    (tmp_path / "c.json").write_bytes(content)
    assert expected in reason(tmp_path / "c.json")


def test_loading_checks_the_envelope_and_the_kind(saved):
    with pytest.raises(InputError, match="a 'run' certificate, not a 'cube'"):
        CubeCertificate.from_document(container.read_document(saved) | {"kind": "run"})
    (text := saved.with_suffix(".json")).write_text("[]")
    with pytest.raises(InputError, match="not a certificate"):
        container.read_document(text)


def test_an_earlier_output_is_replaced_and_keeps_its_mode(saved):
    saved.chmod(0o600)
    check_output(saved, None, saved.with_name("absent"))
    write_text(saved, "new")
    assert (saved.read_text(), saved.stat().st_mode & 0o777) == ("new", 0o600)
    with pytest.raises(InputError, match="it is a folder"):
        check_output(saved.parent)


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


@pytest.mark.parametrize(("name", "advice"), [("t.csv", "`data`"), ("c.toml", "oipac prove")])
def test_another_kind_of_file_is_sent_to_its_place(name, advice):
    assert advice in reason(name)


def test_a_failed_export_is_not_blamed_on_the_certificate(saved):
    report = verify(saved, smt2=saved / "obligations")
    assert report.verdict == "undecided" and "cannot make" in report.check("export").detail
