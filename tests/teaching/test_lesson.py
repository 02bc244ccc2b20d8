"""The lesson certificate, and the course that is built on it."""

import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oipac_verify import verify
from oipac_verify.formats.lesson import Setting
from oipac_verify.report.blocks import Explorer
from oipac_verify.specification.enumeration import QUANTITIES, cost, quantities
from tests.cube.documents import failures
from tests.teaching.definitions import by_definition

COIN = {"hypotheses": ["-", "+"], "plus": [3], "minus": [2], "samples": 3, "epsilon": "1/10"}


def lesson(**example):
    return {"format": "oipac-certificate", "version": 1, "kind": "lesson", "examples": [example]}


@st.composite
def settings(draw):
    n = draw(st.integers(1, 3))
    hypotheses = draw(st.lists(st.text("-+", min_size=n, max_size=n), min_size=1, max_size=5))
    weights = draw(st.lists(st.integers(0, 3), min_size=2 * n, max_size=2 * n).filter(any))
    epsilon = str(Fraction(draw(st.integers(0, 6)), 6))
    return Setting(tuple(hypotheses), weights[:n], weights[n:], draw(st.integers(1, 3)), epsilon)


@given(settings())
def test_quantities_meet_their_definitions(setting):
    assert quantities(setting) == by_definition(setting)
    assert quantities(setting).keys() == QUANTITIES.keys()


def test_the_cost_counts_every_group_of_samples():
    setting = Setting(("--", "-+"), plus=(0, 100), minus=(200, 300), samples=40, epsilon="0")
    groups = sum(a + b <= 40 for a in range(41) for b in range(41))
    assert cost(setting) == groups * (2 + 3 * (20 + 40 * 10 // 16))


def test_a_lesson_may_use_the_whole_limit_and_no_more(monkeypatch):
    document = lesson(setting=COIN, values={"bad": "1"})
    for limit, verdict in ((168, "verified"), (167, "malformed")):
        monkeypatch.setattr("oipac_verify.verifier.lesson.MAX_STEPS", limit)
        assert verify(document).verdict == verdict


def test_a_true_lesson():
    claims = ["exp(-m) < failure < H*epsilon*2", "2^10 > 1000"]
    assert verify(lesson(setting=COIN, values={"failure": "44/125"}, claims=claims))


def test_a_misstated_value_does_not_carry_its_claim():
    report = verify(lesson(setting=COIN, values={"failure": "1/125"}, claims=["failure < 0.01"]))
    assert failures(report) == ["example[0].failure", "example[0].claim[0]"]
    assert report.checks[0].witness == {"stated": "1/125", "exact": "44/125"}


def test_every_link_of_a_chain_is_decided():
    report = verify(lesson(claims=["1 < 2 < sqrt(3)"]))
    assert report.verdict == "refuted" and report.checks[0].witness == {"link": "2 < sqrt(3)"}


def test_out_of_time_is_undecided():
    assert verify(lesson(claims=["1 < 2"]), timeout=1e-9).verdict == "undecided"


@pytest.mark.parametrize(
    ("example", "reason"),
    [
        ({"setting": COIN}, "claims nothing"),
        ({"values": {"failure": "0"}}, "need a setting"),
        ({"setting": COIN, "values": {"luck": "0"}}, "'luck' is not one of"),
        ({"setting": COIN, "claims": ["failure < 1"]}, "failure"),
        ({"claims": ["1/0 == 1/0"]}, "is undefined"),
        ({"setting": COIN | {"plus": [1, 1]}, "claims": ["0 < 1"]}, "one length"),
        ({"setting": COIN | {"plus": [0], "minus": [0]}, "claims": ["0 < 1"]}, "must sum"),
        ({"setting": COIN | {"plus": [-1]}, "claims": ["0 < 1"]}, ">= 0"),
        ({"setting": COIN | {"epsilon": "2"}, "claims": ["0 < 1"]}, "more than 1"),
        (
            {
                "setting": COIN
                | {"hypotheses": ["+++"], "plus": [1] * 3, "minus": [1] * 3, "samples": 99},
                "claims": ["0 < 1"],
            },
            "passes the limit",
        ),
    ],
)
def test_malformed_lessons(example, reason):
    report = verify(lesson(**example))
    assert report.verdict == "malformed" and reason in report.checks[0].detail


def test_every_certificate_of_the_course_verifies_from_its_file(course, oipac):
    done = oipac("verify", course[1])
    assert course[0] and done.code == 0 and f"{len(course[0].reports)} verified" in done.out
    assert {f"move-{number}" for number in range(1, 5)} <= course[0].reports.keys()


def test_links_lead_to_files(course):
    targets = re.findall(r'<a href="([^"#]+)"', (course[1] / "index.html").read_text("utf-8"))
    assert len(targets) > len(course[0].reports)
    assert all((course[1] / target).is_file() for target in targets)


def test_the_weights_by_hand_are_the_certificates(course):
    weight = course[0].certificates["three-points"].weights.at(0b010, 2)
    assert f"So the weight is {weight}." in " ".join(str(course[0]).split())


@pytest.mark.parametrize(
    ("term", "introduction"),
    [
        ("the paper", "called “the paper”"),
        ("(13)", "the paper's (13)"),
        ("score", "is called the score"),
        ("validation", "are called the validation"),
        ("martingale", "is called a martingale"),
        ("minimiser", "is called a minimiser"),
        ("vacuous", "says nothing: it is vacuous"),
        ("voter", "fits to it a voter"),
    ],
)
def test_a_term_is_introduced_where_it_first_appears(course, term, introduction):
    text = " ".join(str(course[0]).lower().split())
    assert text.index(term) == text.index(introduction) + introduction.index(term)


def test_the_chapter_that_finds_no_cut_draws_none(course):
    blocks = course[0].explanation.sections[6].blocks
    (drawing,) = [block for block in blocks if isinstance(block, Explorer)]
    assert [view.name for view in drawing.views] == ["Weights", "Shells"]


def test_the_course_is_listed_on_one_screen(course, oipac, monkeypatch):
    monkeypatch.setattr("oipac_verify.teaching.course.learn", lambda **_: course[0])
    short, full = oipac("learn"), oipac("learn", "--verbose")
    assert short.code == 0 and short.out.count("\n") <= 24 and "10. Bagging" in short.out
    assert str(course[0]) in full.out


@pytest.mark.parametrize(("folder", "reason"), [("", "not empty"), ("a/b", "there is no folder")])
def test_an_unfit_folder_for_the_course(course, oipac, folder, reason):
    done = oipac("learn", "-o", course[1] / folder)
    assert done.code == 2 and reason in done.err
