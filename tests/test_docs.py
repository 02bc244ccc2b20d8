"""Every `console` and `python` block of the manual runs, and prints what the page shows."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("*/README.md"))]
PAGES = [page for page in PAGES if not page.parent.name.startswith(".")]
EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_session(block, oipac):
    for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        line, *shown = entry.splitlines()
        program, *arguments = shlex.split(line, comments=True)
        if program == "cat":  # Shows a file, which later commands may read.
            if not Path(arguments[0]).exists():
                Path(arguments[0]).write_text("\n".join(shown), encoding="utf-8")
            code, printed = 0, Path(arguments[0]).read_text(encoding="utf-8")
        else:
            assert program == "oipac", line
            expanded = (sorted(Path().glob(a)) if "/*." in a else [a] for a in arguments)
            code, out, err = oipac(*(word for words in expanded for word in words))
            printed = out + err
        expected = re.search(r"# exit (\d+)$", line)
        assert code == (int(expected[1]) if expected else 0), f"{line}\n{printed}"
        for piece in "...".join(shown).split("..."):
            assert " ".join(piece.split()) in " ".join(printed.split()), f"{line}\n{printed}"


@EACH_PAGE
def test_examples_run(page, oipac, tmp_path, monkeypatch):
    for folder in ("examples", "certificates", "proofs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    for language, block in blocks:
        if language == "console":
            run_session(block, oipac)
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)  # noqa: S102


@EACH_PAGE
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
