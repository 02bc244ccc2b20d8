import os
import shutil

import pytest

from oipac_verify import exercises, explain, learn

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """The course, and the folder that it was saved in."""
    folder = tmp_path_factory.mktemp("course")
    return learn(output=folder), folder


@pytest.fixture(scope="session")
def handout(tmp_path_factory):
    """Exercises for two students, and their folder, which no test may change."""
    folder = tmp_path_factory.mktemp("handout")
    return exercises(["ada", "bo"], seed=7, output=folder, solutions=True), folder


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
    """Open a file, or a certificate's page. A console error or any other request fails the test."""
    context, complaints, opened = browser.new_context(offline=True), [], set()
    context.on("console", lambda message: complaints.append(message.text))
    context.on("weberror", lambda error: complaints.append(str(error.error)))
    context.on("request", lambda r: r.url.partition("#")[0] in opened or complaints.append(r.url))
    first = context.new_page()

    def run(subject, width=1280, page=first):
        if not str(subject).endswith(".html"):
            explain(subject, output=tmp_path / "page.html")
            subject = tmp_path / "page.html"
        opened.add(subject.as_uri())
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(subject.as_uri())
        return page

    run.context = context
    yield run
    context.close()
    assert complaints == []
