"""A page of every kind opens with its answer, and loses nothing on a phone or on A4."""

import json
from pathlib import Path

import pytest

from oipac_verify import certify, check, explain, prove
from tests.cube.documents import plain
from tests.stored.test_stored import NAMES, OPTIONS

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored"
PHONE, A4 = 390, 718
"""In CSS pixels; A4 is 210 mm wide, less margins of 10 mm."""

# Whatever is drawn past the page's edge or past its own box, table cell or drawing.
CUT_OFF = """() => {
    const faults = [], edge = document.documentElement.clientWidth;
    const check = (what, { left, right, width }, owner) => {
        const outer = owner?.closest("svg, td, .box, pre, .formula")?.getBoundingClientRect();
        const [low, high] = [Math.max(0, outer?.left ?? 0), Math.min(edge, outer?.right ?? edge)];
        if (width && (left < low - 2 || right > high + 2)) faults.push(what.slice(0, 80));
    };
    for (const item of document.querySelectorAll("math, table, svg, .node, text, select")) {
        check(item.tagName + item.textContent, item.getBoundingClientRect(), item.parentElement);
    }
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = new Range();
    for (let text; text = texts.nextNode();) {
        if (text.parentElement.closest("svg, math, script") || !text.data.trim()) continue;
        range.selectNode(text);
        check(text.data, range.getBoundingClientRect(), text.parentElement);
    }
    return document.documentElement.scrollWidth > edge ? [...faults, "the page scrolls"] : faults;
}"""


def cut_off(page):
    faults = {}
    page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
    page.evaluate(
        "document.querySelectorAll('[data-panel], figure').forEach(x => x.hidden = false)"
    )
    for media, width in (("screen", PHONE), ("print", A4)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        faults |= dict.fromkeys(page.evaluate(CUT_OFF), media)
    return faults


@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith(".json")])
def test_the_page_of_each_stored_certificate(visit, tmp_path, name):
    table = STORED / f"{Path(name).stem.partition('-')[0]}.csv"
    options = {"data": table if table.exists() else None} | OPTIONS.get(name, {})
    explanation = explain(STORED / name, output=tmp_path / "page.html", **options)
    _headline, answer = str(explanation.report).split("\n", 1)
    page = visit(tmp_path / "page.html", PHONE)
    shown = iter(page.inner_text("header").lower().split())
    assert explanation and all(word in shown for word in answer.lower().split())
    assert cut_off(page) == {}


def test_the_course_and_a_sheet(visit, course, handout):
    pages = [course[1] / "index.html", course[1] / "certificates" / "constant.html"]
    for path in (*pages, handout[1] / "students" / "ada" / "sheet.html"):
        assert cut_off(visit(path)) == {}, path.name


def test_a_ledger(visit, tmp_path):
    found = explain(prove(ROOT / "proofs" / "paper.toml"), output=tmp_path / "page.html")
    assert str(found.report).count("\n") < 24 and not found
    assert cut_off(visit(tmp_path / "page.html")) == {}


def test_a_checked_paper(visit, tmp_path):
    found = check(ROOT / "examples" / "paper.tex", output=tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert found.findings[0].latex in page.inner_text("header") and cut_off(page) == {}
    assert str(ROOT) not in page.content()


def test_long_numbers_and_names(visit, tmp_path):
    document = plain(certify(hypotheses="intervals", points=5))
    document["orientation"]["bound"]["b"] = document["cuts"][0]["refutes"]["b"] = "9" * 47
    path = tmp_path / f"{'w' * 120}.json"
    path.write_text(json.dumps(document))
    assert cut_off(visit(path)) == {}
    assert cut_off(visit(prove(f"{'12345' * 9}/7 < sqrt({'9' * 20} + pi)"))) == {}


def test_the_check_for_cut_off_text_can_fail(visit, tmp_path):
    (tmp_path / "wide.html").write_text(f"<pre>{'wide ' * 100}</pre>")
    assert "the page scrolls" in cut_off(visit(tmp_path / "wide.html"))
