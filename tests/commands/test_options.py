"""The commands leave their defaults to the Python functions."""

import inspect
import re
from fractions import Fraction

import pytest

import oipac_verify


def spelled(value):
    if isinstance(value, tuple):
        return ",".join(map(spelled, value))
    return f"{float(value):g}" if isinstance(value, Fraction | float) else str(value)


@pytest.mark.parametrize("name", ["audit", "constants", "fit", "prove", "simulate", "tighten"])
def test_help_states_the_functions_defaults(oipac, name):
    parameters = inspect.signature(getattr(oipac_verify, name)).parameters
    entries = re.findall(r"^  --([a-z-]+) (.*?)(?=^  -)", oipac(name, "-h").out, re.S | re.M)
    checked = 0
    for flag, text in entries:
        default = getattr(parameters.get(flag.replace("-", "_")), "default", None)
        stated = re.search(r"[Bb]y default (\S+)\.$", " ".join(text.split()))
        if default is not None and default is not False and default != ():
            assert stated and stated[1] == spelled(default), flag
            checked += 1
    assert checked


def test_an_option_of_a_table_needs_a_table(oipac):
    done = oipac("verify", "absent.json", "--separator", ";")
    assert done.code == 2 and "--separator describes a table, but none is given" in done.err


def test_an_option_needs_its_value_which_may_be_negative(oipac, tmp_path):
    done = oipac("verify", "absent.json", "--class")
    assert done.code == 2 and "'--class' requires an argument" in done.err
    (tmp_path / "t.csv").write_text("guess,y\n1,1\n-1,-1\n")
    done = oipac(
        "audit", tmp_path / "t.csv", "--metric", "recall", "--positive", "-1", "--label", 2
    )
    assert done.code == 0 and "recall for '-1'" in done.out


def test_a_repeated_list_loses_no_member(oipac, tmp_path):
    (tmp_path / "t.csv").write_text("leak,guess,copy,y\n" + "a,a,a,a\nb,a,b,b\nc,c,c,c\n" * 2)
    start = ("audit", tmp_path / "t.csv", "--label", "y", "--json")
    once = oipac(*start, "--ignore=leak,copy", "--positive=b,c", "--rows=1-3,5")
    repeats = "--ignore leak --ignore copy --positive b --positive c --rows 1-3 --rows 5"
    assert oipac(*start, *repeats.split()) == once and '"selected": "guess"' in once.out
