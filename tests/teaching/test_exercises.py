"""Setting exercises, and every way of not earning a mark."""

import json
import shutil

import pytest

from oipac_verify import InputError, certify, exercises, mark, verify
from oipac_verify.formats.assignment import EXERCISES, Assignment, Problem
from tests.cube.definitions import judge
from tests.cube.documents import failures, plain


@pytest.fixture
def hand_in(handout, tmp_path):
    """Mark one document as Ada's answer."""

    def run(exercise, document):
        (tmp_path / f"ada.{exercise}.json").write_text(json.dumps(document))
        return mark(tmp_path, handout[1] / "assignment.json").students["ada"][exercise]

    return run


def solution(handout, student, exercise):
    return plain(handout[0].tasks[student][exercise].solution)


def test_problems_differ_and_are_solvable_but_not_by_their_templates():
    tasks = exercises(map(str, range(25))).tasks
    for exercise in EXERCISES:
        own = [student[exercise] for student in tasks.values()]
        assert len({frozenset(task.problem.trace) for task in own}) == 25
        assert all(judge(plain(t.solution)) and not judge(plain(t.template)) for t in own)


def test_seed_and_name_fix_a_problem_even_if_students_join(handout):
    def ada(found):
        return [plain(task.template) for task in found.tasks["ada"].values()]

    assert ada(exercises(["ada", "bo", "cy"], seed=7)) == ada(handout[0])
    assert ada(exercises("ada", seed=8)) != ada(handout[0])


def test_solutions_earn_every_mark(handout, oipac):
    folder = handout[1]
    done = oipac(
        "verify", folder / "solutions", "--assignment", folder / "assignment.json", "--json"
    )
    assert done.code == 0 and json.loads(done.out)["marks"] == {"ada": 3, "bo": 3}


def test_templates_earn_nothing(handout, oipac):
    folder = handout[1]
    done = oipac("verify", folder / "students", "--assignment", folder / "assignment.json")
    assert done.code == 1 and done.out.count("0/3") == 2
    assert "REFUTED orientation.bound" in done.out and "REFUTED cut[0].refutes" in done.out


@pytest.mark.parametrize("exercise", EXERCISES)
def test_a_classmates_answer(handout, hand_in, exercise):
    report = hand_in(exercise, solution(handout, "bo", exercise))
    assert failures(report) == ["assignment"] and "its trace" in report.checks[0].detail


@pytest.mark.parametrize(
    ("exercise", "change", "reason"),
    [
        ("orient", lambda d: d["orientation"]["bound"].update(b="4"), "no orientation that claims"),
        ("cut", lambda d: d["cuts"][0]["refutes"].update(b="0"), "no cut that claims"),
        ("cut", lambda d: d["cuts"][0].pop("refutes"), "no cut that claims"),
    ],
)
def test_a_true_answer_to_an_easier_problem(handout, hand_in, exercise, change, reason):
    document = solution(handout, "ada", exercise)
    change(document)
    report = hand_in(exercise, document)
    assert failures(report) == ["assignment"] and reason in report.checks[0].detail


@pytest.mark.parametrize(
    ("exercise", "dropped", "reason"),
    [
        ("forgery", "weights", "no weights"),
        ("orient", "orientation", "no orientation"),
        ("cut", "cuts", "no cut"),
    ],
)
def test_leaving_out_what_was_asked(handout, hand_in, exercise, dropped, reason):
    document = plain(certify(trace=solution(handout, "ada", exercise)["trace"]))
    del document[dropped]
    report = hand_in(exercise, document)
    assert failures(report) == ["assignment"] and reason in report.checks[0].detail


def test_fresh_weights_do_not_locate_the_forgery(handout, hand_in):
    fresh = certify(trace=solution(handout, "ada", "forgery")["trace"][::-1])
    report = hand_in("forgery", plain(fresh))
    assert verify(fresh) and "the repair is to change one" in report.check("assignment").detail
    assert not report


def test_another_spelling_of_the_answer_earns_the_mark(handout, hand_in):
    document = solution(handout, "ada", "forgery")
    weights = document["weights"]
    weights.update(denominator=weights["denominator"] * 3)
    weights.update(numerators=[[3 * x for x in row] for row in weights["numerators"]])
    assert hand_in("forgery", document | {"trace": document["trace"][::-1]})


def test_a_certificate_of_another_kind(hand_in):
    lesson = {"format": "oipac-certificate", "version": 1, "kind": "lesson"}
    report = hand_in("cut", lesson | {"examples": [{"claims": ["1 < 2"]}]})
    assert report.verdict == "malformed" and "not a 'cube'" in report.checks[0].detail


def test_missing_doubled_and_stray_files(handout, tmp_path):
    solutions = handout[1] / "solutions"
    (tmp_path / "again").mkdir()
    for name in ("ada.cut.json", "again/ada.cut.json", "eve.cut.json"):
        shutil.copy(solutions / "ada.cut.json", tmp_path / name)
    shutil.copy(solutions / "bo.cut.json", tmp_path / "Bo.cut.JSON")
    marks = mark(tmp_path, shutil.copy(handout[1] / "assignment.json", tmp_path))
    reasons = {name: report.checks[0].detail for name, report in marks.students["ada"].items()}
    assert reasons["cut"] == "2 files have this name" and "nothing was" in reasons["orient"]
    assert marks.totals == {"ada": 0, "bo": 1} and len(marks.strays) == 3 and not any(marks.strays)


def test_a_damaged_assignment(handout, tmp_path):
    solutions, path = handout[1] / "solutions", tmp_path / "assignment.json"
    with pytest.raises(InputError, match="is not an assignment"):
        mark(solutions, solutions / "ada.cut.json")
    record = json.loads((handout[1] / "assignment.json").read_text())
    record["students"]["ada"]["forgery"]["numerators"].pop()
    path.write_text(json.dumps(record))
    report = mark(solutions / "ada.forgery.json", path).students["ada"]["forgery"]
    assert not report and "do not fit" in report.checks[0].detail


@pytest.mark.parametrize(("denominator", "verdict"), [(1, "verified"), (0, "malformed")])
def test_the_denominator_of_a_forgery(tmp_path, denominator, verdict):
    problem = Problem(("-",), denominator=denominator, numerators=((1,), (0,)))
    Assignment("oipac-assignment", 1, {"ada": {"forgery": problem}}).save(tmp_path / "set.json")
    certify(trace=["-"]).save(tmp_path / "ada.forgery.json")
    assert mark(tmp_path, tmp_path / "set.json").students["ada"]["forgery"].verdict == verdict


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ([], "at least one student"),
        (["../ada"], "cannot be part of a file's name"),
        (["a\x1bb"], "cannot be part of a file's name"),
        ([" "], "cannot be part of a file's name"),
        (["Ada", "ada "], "2 students are named"),
        (range(501), "past the limit of 500"),
    ],
)
def test_unfit_names(names, reason):
    with pytest.raises(InputError, match=reason):
        exercises(names)


def test_roster_and_a_folder_in_use(oipac, tmp_path):
    roster, folder = tmp_path / "names.txt", tmp_path / "week"
    roster.write_bytes("\ufeffZoë O'Neil\r\n\r\n".encode())
    done = oipac("exercises", "--roster", roster, "-o", folder)
    assert done.code == 0 and '1 student, starting with "Zoë' in done.out
    assert sorted(path.name for path in folder.iterdir()) == ["assignment.json", "students"]
    answer = folder / "students" / "Zoë O'Neil" / "Zoë O'Neil.cut.json"
    answer.write_text("my work")
    again = oipac("exercises", "--roster", roster, "-o", folder)
    assert again.code == 2 and "not empty" in again.err and answer.read_text() == "my work"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["names.txt", "week"]
