import re
from fractions import Fraction

import pytest

from oipac_verify import InputError, LimitError
from oipac_verify.formats import claims
from oipac_verify.formats.claims import read_claims
from oipac_verify.specification.claims.links import Theory

ONE = '[[claim]]\nid = "a"\nshow = "1 < 2"\n'


@pytest.mark.parametrize(("mark", "newline"), [("\ufeff", "\r\n"), ("", "\r")])
def test_windows_and_old_mac_files_read_as_the_clean_one(write, linked, mark, newline):
    clean = read_claims(write(linked))
    assert read_claims(write(mark + linked.replace("\n", newline))) == clean


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "there is no [[claim]]"),
        (ONE + ONE, "the id 'a' appears 2 times"),
        (ONE + 'asume = ["1 > 2"]', "claim 1 ('a'): Object contains unknown field `asume`"),
        ('included = ["a"]\n' + ONE, "unknown field `included`"),
        (ONE + 'assumed = "no"', "assumed: Expected `bool`"),
        (ONE + 'expect = "true"', "expect: Invalid enum value"),
        ('[[claim]]\nid = "a"', "missing required field `show`"),
        (ONE + "show = 3", "not valid TOML"),
        (ONE.encode("utf-16"), "not UTF-8"),
        ("x = " + "[" * 50_000, "nested past the limit"),
        ("a . 'b'." * 50_000 + "c = 1", "a key or a number past the limit"),
        ("[constants]\nc = 0x" + "f" * 5000 + "\n" + ONE, "a key or a number past the limit"),
        ('include = "claims.toml"\n' + ONE, "includes itself"),
        ('include = "absent.toml"\n' + ONE, "'absent.toml', which is not a file"),
        ("[set]\nc = 1\n" + ONE, "there is no constant 'c'"),
        ("[constants]\nc = true\n" + ONE, "got `bool`"),
        ('[constants]\nb = "c"\nc = "b"\n' + ONE, "defined in a circle"),
        ('[constants]\nc = "q"\n[quantities]\nq = {}\n' + ONE, "constant c: q is not a constant"),
        ("[constants]\nc = 1\n[definitions]\nc = 2\n" + ONE, "'c' is declared twice"),
        ("[constants]\ne = 3\n" + ONE, "e is built in"),
        ('[constants]\n"a b" = 3\n' + ONE, "'a b' is not a name"),
        ('[definitions]\n"f(e)" = "e"\n' + ONE, "f(e): e is built in"),
        ('[definitions]\n"f(t, t)" = "t"\n' + ONE, "the parameter t appears twice"),
        ('[definitions]\n"f(t)" = "f(t)"\n' + ONE, "'f' is not a function"),
        ('[quantities]\nq = { range = "q > r" }\n' + ONE, "quantity q: 'r' is not a declared"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_refusals_name_their_cause(write, text, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        Theory(read_claims(write(text)))


@pytest.mark.parametrize(
    "limit", ["MAX_CLAIMS", "MAX_INCLUDED_FILES", "MAX_CLAIM_FILE_BYTES", "MAX_NAMES"]
)
def test_limits(write, monkeypatch, limit):
    monkeypatch.setattr(claims, limit, 0)
    write("[constants]\nc = 1", "base.toml")
    with pytest.raises(LimitError, match="limit of 0"):
        read_claims(write('include = "base.toml"\n' + ONE))


def test_definitions_that_double_are_refused_before_they_explode(write):
    doubling = "".join(f'x{n + 1} = "x{n} + x{n}"\n' for n in range(100))
    with pytest.raises(LimitError, match="written out, a formula passes the limit"):
        Theory(read_claims(write(f"[definitions]\nx0 = 1\n{doubling}{ONE}")))


def test_constants_are_exact_and_follow_those_they_are_defined_from(write):
    file = read_claims(write('[constants]\nb = "a^2 + 1"\na = 0.1\n' + ONE))
    assert Theory(file).constants["b"].rational == Fraction(101, 100)
    assert Theory(file.with_constants({"a": Fraction(1, 3)})).constants["b"].rational * 9 == 10


@pytest.mark.parametrize("value", ["-1.25", "-1/3", "0", "0.5", "-7"])
def test_a_constant_keeps_its_sign_and_is_printed_as_typed(write, value):
    constant = Theory(read_claims(write(f'[constants]\nc = "{value}"\n{ONE}'))).constants["c"]
    assert (constant.rational, str(constant)) == (Fraction(value), value)


def test_a_constant_too_long_to_type_stays_a_formula(write):
    file = read_claims(write(f'[constants]\nc = "3^3000"\n{ONE}'))
    assert str(Theory(file).constants["c"]) == "3^3000"


def test_a_parameter_captures_no_name_of_another_definition(write):
    text = '[definitions]\nr = "2*t"\n"f(u)" = "u + t"\n"g(t)" = "f(t)*r"\n' + ONE
    theory = Theory(read_claims(write(text)))
    assert str(theory.term("g(5)", ["t"])) == "(5 + t)*(2*t)"
    with pytest.raises(InputError, match="mentions t, which is not declared"):
        theory.term("g(5)")
    with pytest.raises(InputError, match="g takes 1 argument"):
        theory.term("g(5, 6)", ["t"])


def test_a_file_included_twice_is_read_once_and_its_constants_can_be_set(write):
    write("[constants]\nc = 1\n" + ONE, "parts/base.toml")
    write('include = "base.toml"', "parts/middle.toml")
    text = 'include = ["parts/middle.toml", "parts/base.toml"]\n[set]\nc = 7\n'
    file = read_claims(write(text + ONE.replace('"a"', '"b"')))
    assert [claim.id for claim in file.claims] == ["a", "b"]
    assert (file.included, file.constants) == (("a",), {"c": "7"})
    with pytest.raises(InputError, match="the name 'c' appears 2 times"):
        read_claims(write('include = "parts/base.toml"\n[constants]\nc = 2'))
