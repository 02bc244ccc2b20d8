"""The pages of certificates in headless Chromium."""

import json
import re
from pathlib import Path

from oipac_verify import certify, explain, prove
from oipac_verify.formats.claims import Claim, ClaimFile
from tests.cube.documents import plain

ROOT = Path(__file__).parents[2]
CASES, VALID = ROOT / "tests" / "cube" / "cases", ROOT / "certificates" / "valid"
VIEW = ".explorer figure:visible"


def panel(page):
    return page.locator("[data-panel]:visible").inner_text()


def keys(page, selector):
    found = page.locator(f"{VIEW} {selector}")
    return set(found.evaluate_all("all => all.map(x => x.dataset.key ?? x.dataset.ends)"))


def test_clicking_a_vertex_shows_its_arithmetic_and_its_mistakes(visit):
    certificate = certify(hypotheses="thresholds", points=3)
    page = visit(certificate)
    for v, outdegree in enumerate(certificate.orientation.outdegrees):
        page.click(f'{VIEW} [data-key="{v}"]')
        assert f"vertex {v}" in panel(page) and f"It has {outdegree} arrow" in panel(page)
        assert page.locator(f"{VIEW} .edge.out").count() == outdegree


def test_counting_from_a_cuts_picture_gives_its_conclusion(visit):
    cuts = json.loads((VALID / "thresholds-4.json").read_text("utf-8"))["cuts"]
    page = visit(VALID / "thresholds-4.json")
    for index, cut in enumerate(cuts):
        page.click(f'button:text-is("Cut {index}")')
        notes = page.locator(f"{VIEW} .node.inside .note").all_text_contents()
        edges, room = len(keys(page, ".edge.inside")), sum(int(note[2:]) for note in notes)
        bound = "a² = {a_squared}, b = {b}".format(**cut["refutes"])
        claim = page.inner_text(f"{VIEW} .claim")
        assert edges > room and f"{edges} edges, room for {room}" in claim and bound in claim
        page.locator(f"{VIEW} .node.inside").first.click()
        assert bound in panel(page) and panel(page).strip().endswith(f"= {notes[0][2:]}")


def test_a_certificate_with_no_orientation_opens_on_its_cut(visit):
    page = visit(VALID / "no-orientation.json")
    assert "no orientation exists" in page.inner_text(f"{VIEW} .claim")
    assert keys(page, ".edge.inside") and "It is in U" in panel(page)


def test_every_overloaded_vertex_is_marked(visit):
    document = plain(certify(hypotheses="thresholds", points=3))
    document["orientation"]["bound"] = {"a_squared": "0", "b": "0"}
    trace = [sum(2**p for p in range(3) if f[p] == "+") for f in document["trace"]]
    outs = enumerate(document["orientation"]["outdegrees"])
    over = {str(v) for v, out in outs if out > min((v ^ f).bit_count() for f in trace)}
    page = visit(document)
    assert len(over) > 1 and keys(page, ".node.failing") == over
    assert "More arrows out" in page.locator(f"{VIEW} .node.failing").last.get_attribute(
        "aria-label"
    )


def test_the_edges_of_a_heavy_subset_are_marked(visit):
    page = visit(ROOT / "certificates" / "forged" / "heavy-subset.json")
    assert keys(page, ".edge.failing") == {"0 1", "0 2"} and "fails on D = {0, 1}" in panel(page)


def test_the_keyboard_alone(visit):
    page = visit(certify(hypotheses="thresholds", points=2))
    page.focus('button:text-is("Weights")')
    page.keyboard.press("Enter")
    assert page.locator(f"{VIEW} .weights text").count() == 8
    page.focus('button:text-is("Shells")')
    page.keyboard.press("Tab")
    for presses, v in ((("Left", "Down"), 0), (("Right",), 1), (("Up",), 3), (("Left",), 2)):
        for key in presses:
            page.keyboard.press(f"Arrow{key}")
        assert f"vertex {v}" in panel(page)
        assert page.evaluate("document.activeElement.dataset.key") == str(v)


def test_a_forged_edge_is_on_the_first_screen_and_marked_by_more_than_colour(visit):
    page = visit(CASES / "refuted" / "5-off-by-one.json")
    assert page.locator('.tabs [aria-pressed="true"]').inner_text() == "Weights"
    assert page.locator(f"{VIEW} .node.failing", has_text="✗").count() >= 2
    for item in (page.locator(f"{VIEW} .claim"), page.locator(".box.refuted").first):
        box = item.bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] < 800
    assert "✗ refuted" in page.inner_text(".verdict")


def test_the_graph_of_a_proof_and_the_address_of_a_step(visit):
    claims = (Claim(id="low", show="3 < pi"), Claim(id="high", show="1/pi < 1/3", uses=("low",)))
    page = visit(prove(ClaimFile(claims=claims)).certificate)
    page.click(f'{VIEW} [data-key="0"]')
    assert re.search(r"Slack: .*0\.141", panel(page))
    page.keyboard.press("ArrowDown")
    assert page.locator("[data-panel]:visible mfrac").first.bounding_box()["height"] > 20
    page.click('[data-panel]:visible a:text-is("low")')
    page.reload()
    assert page.url.endswith("#section-1/0") and "Used by: high" in panel(page)


def test_a_sections_link_moves_the_view_the_focus_and_the_address(visit, course):
    page = visit(course[1] / "index.html")
    page.click('nav a:has-text("Traps")')
    assert 0 <= page.locator('h2:has-text("Traps")').bounding_box()["y"] < 150
    assert page.url.endswith("#section-6")
    assert page.evaluate("document.activeElement.id") == "section-6"


def test_the_page_works_inside_a_notebooks_frame(visit, tmp_path):
    cell = explain(certify(hypotheses="thresholds", points=2))._repr_html_()
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{cell}', encoding="utf-8")
    frame = visit(tmp_path / "notebook.html").frame_locator("iframe")
    frame.locator("nav a").last.click()
    frame.locator(f'{VIEW} [data-key="3"]').click()
    assert "vertex 3" in panel(frame)
