"""The pages in headless Chromium. Every test also fails on a console error or a request."""

import os
import shutil
from pathlib import Path

import pytest

from oipac_verify import certify, explain, mark, prove
from oipac_verify.formats.claims import Claim, ClaimFile

CASES = Path(__file__).parents[1] / "cube" / "cases"
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
VIEW = ".explorer figure:visible"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the browser tests need chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a file, or the page of a certificate."""
    context, complaints, opened = browser.new_context(offline=True), [], set()
    page = context.new_page()
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda r: r.url in opened or complaints.append(r.url))

    def run(subject, width=1280):
        if not str(subject).endswith(".html"):
            explain(subject, output=tmp_path / "page.html")
            subject = tmp_path / "page.html"
        opened.add(subject.as_uri())
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(subject.as_uri())
        return page

    yield run
    context.close()
    assert complaints == []


def panel(page):
    return page.locator("[data-panel]:visible").inner_text()


def test_clicking_a_vertex_shows_its_arithmetic_and_its_mistakes(visit):
    certificate = certify(hypotheses="thresholds", points=3)
    page = visit(certificate)
    for v, outdegree in enumerate(certificate.orientation.outdegrees):
        page.click(f'{VIEW} [data-key="{v}"]')
        assert f"vertex {v}" in panel(page) and f"Outdegree {outdegree}" in panel(page)
        assert page.locator(f"{VIEW} .edge.out").count() == outdegree
    page.click('button:text-is("Cut 0")')
    assert page.locator(f"{VIEW} .edge.inside").count() == certificate.cuts[0].edges


def test_the_keyboard_alone(visit):
    page = visit(certify(hypotheses="thresholds", points=2))
    page.focus('button:text-is("Weights")')
    page.keyboard.press("Enter")
    assert page.locator(f"{VIEW} .weights text").count() == 8
    page.focus('button:text-is("Shells")')
    page.keyboard.press("Tab")
    for keys, v in ((("Left", "Down"), 0), (("Right",), 1), (("Up",), 3), (("Left",), 2)):
        for key in keys:
            page.keyboard.press(f"Arrow{key}")
        assert f"vertex {v}" in panel(page)
        assert page.evaluate("document.activeElement.dataset.key") == str(v)


def test_a_forged_edge_is_on_the_first_screen_and_marked_by_more_than_colour(visit):
    page = visit(CASES / "refuted" / "5-off-by-one.json")
    assert page.locator('.tabs [aria-pressed="true"]').inner_text() == "Weights"
    assert page.locator(f"{VIEW} .node.failing", has_text="✗").count() == 2
    for item in (page.locator(f"{VIEW} .edge.failing"), page.locator(".box.refuted").first):
        box = item.bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] < 800
    assert "✗ refuted" in page.inner_text(".verdict")


def test_the_graph_of_a_proof(visit):
    claims = (Claim(id="low", show="3 < pi"), Claim(id="high", show="1/pi < 1/3", uses=("low",)))
    page = visit(prove(ClaimFile(claims=claims)).certificate)
    page.click(f'{VIEW} [data-key="0"]')
    assert "Slack: the sides differ by at least 0.1415" in panel(page)
    page.keyboard.press("ArrowDown")
    assert "Uses: low" in panel(page)
    assert page.locator("[data-panel]:visible mfrac").first.bounding_box()["height"] > 20
    page.click('[data-panel]:visible a:text-is("low")')
    assert "Used by: high" in panel(page)


def test_a_long_formula_wraps_on_a_phone(visit):
    long = " + ".join(f"x^{power}/{power}" for power in range(2, 30, 2))
    claim = Claim(id="long", vars={"x": "real"}, show=f"sqrt(1 + {long}) >= 0", uses=("low",))
    page = visit(prove(ClaimFile(claims=(Claim(id="low", show="3 < pi"), claim))), width=390)
    formula = page.locator("[data-panel]:visible .formula").last
    assert formula.evaluate("e => e.scrollWidth <= e.clientWidth && e.clientHeight > 60")


def test_the_course_fits_a_phone_and_its_menu_works(visit, course):
    for name in ("certificates/runs", "certificates/constant", "certificates/cut", "index"):
        page = visit(course[1] / f"{name}.html", width=375)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, name
    page.click('nav button:has-text("Traps")')
    assert 0 <= page.locator('h2:has-text("Traps")').bounding_box()["y"] < 100


def test_answers_clicked_together_earn_their_marks(visit, handout, tmp_path):
    tasks, folder = handout[0].tasks["ada"], handout[1]
    page = visit(folder / "students" / "ada" / "sheet.html")
    orient, cut = (page.locator(".explorer").nth(index) for index in (1, 2))
    start, goal = (
        c.orientation.outgoing for c in (tasks["orient"].template, tasks["orient"].solution)
    )
    assert "Overloaded vertices: 0" not in orient.inner_text()
    for u in range(16):
        for bit in (1, 2, 4, 8):
            if not u & bit and (start[u] ^ goal[u]) & bit:
                orient.locator(f'[data-ends="{u} {u | bit}"]').press("Enter")
    assert "Overloaded vertices: 0" in orient.inner_text()
    start, goal = (
        {*c.cuts[0].vertices.tolist()} for c in (tasks["cut"].template, tasks["cut"].solution)
    )
    for v in start ^ goal:
        cut.locator(f'[data-key="{v}"]').click()
    for editor in (orient, cut):
        with page.expect_download() as download:
            editor.locator("a.save").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert mark(tmp_path, folder / "assignment.json").totals == {"ada": 2, "bo": 0}


def test_the_page_works_inside_a_notebooks_frame(visit, tmp_path):
    cell = explain(certify(hypotheses="thresholds", points=2))._repr_html_()
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{cell}', encoding="utf-8")
    frame = visit(tmp_path / "notebook.html").frame_locator("iframe")
    frame.locator(f'{VIEW} [data-key="3"]').click()
    assert "vertex 3" in panel(frame)
