"""A student's sheet in headless Chromium: answering, keeping work, and handing in."""

import pytest

from oipac_verify import exercises, mark

EDGES = [(u, u | 1 << p, p) for u in range(16) for p in range(4) if not u >> p & 1]
REFUSE_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("refused", "SecurityError"); } });"""
ARROWHEAD = """edge => {
    edge.ownerSVGElement.scrollIntoView({block: "center"});
    const corners = [...edge.querySelector("polygon:not(.off)").points];
    const mean = (axis) => corners.reduce((total, corner) => total + corner[axis], 0) / 3;
    const { x, y } = new DOMPoint(mean("x"), mean("y")).matrixTransform(edge.getScreenCTM());
    return [x, y];
}"""


@pytest.fixture
def sheet(handout):
    return handout[1] / "students" / "ada" / "sheet.html"


def editors(page):
    return [page.locator(".explorer").nth(index) for index in range(3)]


def work(page):
    """The file that the sheet would save."""
    return page.get_attribute("a.save", "href")


def solve(page, tasks):
    forgery, orient, cut = editors(page)
    start, goal = tasks["forgery"].template.weights, tasks["forgery"].solution.weights
    ((v, p),) = [(v, p) for u, v, p in EDGES if start.at(u, p) != goal.at(u, p)]
    forgery.locator(f'[data-key="{v}"]').click()
    forgery.locator("select:visible").nth(p).select_option(label=str(goal.at(v, p)))
    start, goal = tasks["orient"].template.orientation, tasks["orient"].solution.orientation
    for u, v, p in EDGES:
        if (start.outgoing[u] ^ goal.outgoing[u]) >> p & 1:
            orient.locator(f'[data-ends="{u} {v}"]').press("Enter")
    start, goal = tasks["cut"].template.cuts[0], tasks["cut"].solution.cuts[0]
    for v in {*start.vertices.tolist()} ^ {*goal.vertices.tolist()}:
        cut.locator(f'[data-key="{v}"]').click()


def save(page, path):
    with page.expect_download() as download:
        page.click("a.save")
    assert download.value.suggested_filename == "ada.answers.json"
    download.value.save_as(path)


def test_edit_reload_save_twice_and_mark(visit, handout, sheet, tmp_path):
    page, assignment = visit(sheet), handout[1] / "assignment.json"
    save(page, tmp_path / "ada.answers.json")
    assert mark(tmp_path, assignment).totals["ada"] == 0 and "✓" not in page.inner_text("main")
    solve(page, handout[0].tasks["ada"])
    page.reload()
    assert page.inner_text(".hand-in").count("✓ Solved") == 3
    assert "not in a saved file" in page.inner_text(".hand-in")
    save(page, tmp_path / "ada.answers (1).json")
    assert mark(tmp_path, assignment).totals == {"ada": 3, "bo": 0}

    solved = work(page)
    for editor in editors(page):
        editor.locator(".restart").click()
    (tmp_path / "other.json").write_text("{}")
    for name, outcome in (
        ("other.json", "nothing was changed"),
        ("ada.answers (1).json", "Opened"),
    ):
        assert work(page) != solved
        page.set_input_files("input", tmp_path / name)
        page.wait_for_selector(f'[role="status"]:has-text("{outcome}")')
    assert work(page) == solved


@pytest.mark.parametrize("refused", [False, True], ids=["stored", "storage refused"])
def test_work_and_undo_outlive_reloads_and_visits_elsewhere(visit, handout, sheet, refused):
    if refused:
        visit.context.add_init_script(REFUSE_STORAGE)
    page = visit(sheet)
    states = [work(page)]
    for v in (2, 6):
        editors(page)[2].locator(f'[data-key="{v}"]').click()
        states.append(work(page))
        page.click("nav a >> nth=" + str(v // 2))
    assert len(set(states)) == 3 and ("refuses" in page.inner_text(".hand-in")) == refused
    classmate = handout[1] / "students" / "bo" / "sheet.html"
    for move in (page.reload, page.go_back, lambda: (visit(classmate), page.go_back())):
        move()
        assert work(page) == states[2]
    editors(page)[2].locator(".undo").click()
    assert work(page) == states[1]
    page.keyboard.press("Control+z")
    assert work(page) == states[0]


def test_tabs_share_work_and_students_and_assignments_do_not(visit, handout, sheet, tmp_path):
    exercises("ada", seed=8, output=tmp_path / "next")
    page, second = visit(sheet), visit(sheet, page=visit.context.new_page())
    editors(page)[1].locator(".edge").first.press("Enter")
    editors(second)[1].locator('.undo[aria-disabled="false"]').wait_for()
    assert work(second) == work(page)
    for other in (handout[1] / "students" / "bo", tmp_path / "next" / "students" / "ada"):
        visit(other / "sheet.html")
        assert page.locator('.undo[aria-disabled="true"]').count() == 3


@pytest.mark.parametrize("width", [390, 1280])
def test_each_arrowhead_turns_its_own_arrow(visit, sheet, width):
    page = visit(sheet, width)
    edges = editors(page)[1].locator(".edge")

    def names():
        return edges.evaluate_all("all => all.map(edge => edge.ariaLabel)")

    before = names()
    for index in [*range(32)] * 2:
        page.mouse.click(*edges.nth(index).evaluate(ARROWHEAD))
        tail, _, head = before[index].split()[-3:]
        before[index] = f"Turn the arrow from {head} to {tail}"
        assert names() == before


def test_names_follow_the_state_and_the_cut_shows_its_trace(visit, handout, sheet):
    _, orient, cut = editors(visit(sheet))
    orient.locator('[data-ends="0 1"]').press("Enter")
    for node in (orient.locator(f'[data-key="{v}"]') for v in (0, 1)):
        out, _, room = node.locator(".note").text_content().split()
        assert f"{out} arrow" in node.get_attribute("aria-label")
        assert f"room for {room}" in node.get_attribute("aria-label")
    last = cut.get_by_role("checkbox").last
    last.click()
    assert last.is_checked() and cut.get_by_role("checkbox", checked=True).count() == 2
    fills = cut.locator(".body").evaluate_all("all => all.map(x => getComputedStyle(x).fill)")
    trace = handout[0].tasks["ada"]["cut"].template.patterns.tolist()
    assert [v for v, fill in enumerate(fills) if fill == fills[trace[0]]] == trace
