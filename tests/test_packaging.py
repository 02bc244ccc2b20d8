import oipac_verify


def test_every_export_can_be_imported():
    assert all(callable(getattr(oipac_verify, name)) for name in oipac_verify.__all__)
