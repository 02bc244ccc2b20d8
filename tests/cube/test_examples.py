from certificates.rebuild import HERE, examples
from oipac_verify.formats.cube import CubeCertificate
from tests.cube.documents import plain


def test_the_worked_examples_are_current():
    stored = {
        str(path.relative_to(HERE).with_suffix("").as_posix()): path
        for path in HERE.glob("*/*.json")
    }
    rebuilt = {name: plain(certificate) for name, certificate in examples().items()}
    assert {name: plain(CubeCertificate.load(path)) for name, path in stored.items()} == rebuilt
