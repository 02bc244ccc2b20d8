import inspect
import re
from pathlib import Path

import pytest

import oipac_verify

EXPORTS = {name: getattr(oipac_verify, name) for name in oipac_verify.__all__}


def test_one_page_lists_every_export():
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")
    assert set(EXPORTS) <= set(re.findall(r"`(\w+)`", page))


@pytest.mark.parametrize("name", [name for name, x in EXPORTS.items() if inspect.isfunction(x)])
def test_a_public_function_says_what_it_raises(name):
    assert "Raises" in inspect.getdoc(EXPORTS[name])


def test_an_unknown_name_is_not_exported():
    with pytest.raises(ImportError, match="nonsense"):
        from oipac_verify import nonsense  # noqa: F401
