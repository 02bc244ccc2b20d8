"""Setting exercises, and every way of not earning a mark."""

import json
import os
import re
import shutil
from pathlib import Path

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
    shown = " ".join(done.out.split())
    assert re.search(r"ada, orient: [−+]{4} has \d arrows out and room for \d", shown)
    assert re.search(r"bo, cut: the cut has 0 edges and room for 1, so it rules nothing out", shown)
    assert re.search(r"bo, forgery: it changes the weights of no edges", shown)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_a_classmates_answer(handout, hand_in, exercise):
    report = hand_in(exercise, solution(handout, "bo", exercise))
    assert failures(report) == ["assignment"] and "that bo was set" in report.checks[0].detail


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


@pytest.fixture
def submit(handout, tmp_path):
    """Write a file as a sheet saves it, with only the `right` exercises solved."""

    def run(name, student, right=EXERCISES, signed=None):
        answers = {
            exercise: plain(task.solution if exercise in right else task.template)
            for exercise, task in handout[0].tasks[student].items()
        }
        head = {"format": "oipac-answers", "version": 1, "student": signed or student}
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(head | {"answers": answers}))
        return tmp_path / name

    return run


@pytest.fixture
def marked(handout, tmp_path):
    return lambda: mark(tmp_path, handout[1] / "assignment.json")


@pytest.mark.parametrize("name", ["ada.answers (1).json", "upload_17/work.JSON", "a.json.txt", "a"])
def test_a_files_name_does_not_matter(submit, marked, name):
    submit("ada.answers.json", "ada", right=())
    submit(name, "ada")
    marks = marked()
    assert marks.totals == {"ada": 3, "bo": 0} and not marks.strays and not marks
    assert marks.students["bo"]["cut"].checks[0].detail == "nothing was handed in"


def test_a_later_or_foreign_file_takes_no_mark_away(submit, marked):
    os.utime(submit("first.json", "ada", right=["cut"]), (1, 1))
    os.utime(submit("second.json", "ada", right=["orient"]), (2, 2))
    submit("third.json", "bo", right=(), signed="ada")
    files = {name: Path(report.path).name for name, report in marked().students["ada"].items()}
    assert files == {"forgery": "second.json", "orient": "second.json", "cut": "first.json"}
    assert marked().totals == {"ada": 2, "bo": 0}


@pytest.mark.parametrize(("name", "signed"), [("bo.answers.json", "ada"), ("mine.json", "bo")])
def test_a_classmates_file_earns_nothing(submit, marked, name, signed):
    submit(name, "ada", signed=signed)
    marks = marked()
    assert marks.totals["bo"] == 0 and "the one that ada was set" in str(marks)


def test_another_weeks_answers(submit, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    exercises(["ada"], seed=8, output=other)
    marks = mark(submit("ada.answers.json", "ada"), other / "assignment.json")
    assert marks.totals == {"ada": 0} and "its trace is not the one that was set" in str(marks)


def test_one_trace_that_was_set_to_two_students(tmp_path):
    made = certify(trace=["--", "+-", "++"]).certificate
    problem = Problem(made.trace, made.orientation.bound)
    students = {"ada": {"orient": problem}, "bo": {"orient": problem}}
    Assignment("oipac-assignment", 1, students).save(tmp_path / "set.json")
    for name in ("ada.orient.json", "unnamed.json"):
        made.save(tmp_path / name)
    marks = mark(tmp_path, tmp_path / "set.json")
    assert marks.totals == {"ada": 1, "bo": 0} and len(marks.strays) == 1


def test_the_lecturers_solutions_are_not_taken_for_answers(handout):
    marks = mark(handout[1], handout[1] / "assignment.json")
    assert marks.totals == {"ada": 0, "bo": 0} and not marks.strays


def test_damaged_and_stray_files(handout, submit, marked, tmp_path):
    file = submit("bo.answers.json", "bo")
    file.write_text(file.read_text()[:-40])
    for name in ("notes.txt", "._bo.answers.json", "list.json"):
        (tmp_path / name).write_text("[1]")
    certify(trace=["-"]).save(tmp_path / "eve.cut.npz")
    marks = marked()
    assert "the file is damaged" in marks.students["bo"]["cut"].checks[0].detail
    assert {Path(r.path).name for r in marks.strays} == {"list.json", "eve.cut.npz"}
    assert "nobody's" in str(marks) and "<table" in marks._repr_html_()
    with pytest.raises(InputError, match="no such file"):
        mark(tmp_path / "absent", handout[1] / "assignment.json")


def test_no_answers_at_all(marked):
    with pytest.raises(InputError, match="no file of answers"):
        marked()


def test_marking_resumes_from_a_journal_among_the_answers(handout, submit, tmp_path):
    submit("ada.answers.json", "ada")
    for _ in range(2):
        marks = mark(tmp_path, handout[1] / "assignment.json", resume=tmp_path / "journal.json")
    assert marks.totals["ada"] == 3 and not marks.strays
    assert "journal" in marks.students["ada"]["cut"].assumptions[-1]


def test_a_student_can_mark_their_own_file(handout, submit, oipac):
    file, own = submit("ada.answers.json", "ada"), handout[1] / "students" / "ada" / "problems.json"
    done = oipac("verify", file, "--assignment", own)
    assert done.code == 0 and "3/3" in done.out and "bo" not in done.out.split()
    assert "need --assignment" in " ".join(oipac("verify", file).out.split())


def test_a_large_class_fits_one_screen(oipac, tmp_path):
    exercises([f"student{i}" for i in range(30)], output=tmp_path / "week")
    answers = (tmp_path / "week" / "students" / f"student{i}" for i in range(4))
    arguments = ("verify", *answers, "--assignment", tmp_path / "week" / "assignment.json")
    short, full = (oipac(*arguments, *x).out for x in ((), ["--verbose"]))
    assert short.count("\n") <= 24 and "student29" in short and "0/3" in short
    assert full.count("REFUTED") == 12 and full.count("missing") == 78


def test_what_the_first_release_set_and_saved_is_still_marked(tmp_path):
    """The sheets of that release saved one certificate for each exercise."""
    stored = Path(__file__).parent / "stored"
    shutil.copy(stored / "wrong" / "ada.orient.json", tmp_path)
    for file in (stored / "right").iterdir():
        shutil.copy(file, tmp_path / f"{file.stem} (1).json")
    marks = mark(tmp_path, stored / "assignment.json")
    assert marks.totals == {"ada": 3, "bo": 0} and not marks.strays
    assert mark(stored / "answers-1.json", stored / "assignment.json").totals["ada"] == 3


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


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("names.txt", "Li,\xa0Bo\nAda"),
        ("names.txt", "\nStudents\n Li, Bo \n\nAda\n"),
        ("names.CSV", 'Name,,\r\n"Li, Bo",,\r\n,,\r\nAda,,\r\n'),
        ("names.csv", 'full name;\n"Li, Bo";\nAda;\n'),
    ],
)
def test_a_roster_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    assert list(exercises(roster=tmp_path / name).tasks) == ["Li, Bo", "Ada"]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_roster_of_several_columns(tmp_path, separator):
    (tmp_path / "names.csv").write_text(f"Ada{separator}17\nBo{separator}18\n")
    with pytest.raises(InputError, match="has several columns"):
        exercises(roster=tmp_path / "names.csv")


def test_a_title_above_a_rosters_heading(tmp_path):
    (tmp_path / "names.txt").write_text("Week 1\nName\nAda\n")
    with pytest.raises(InputError, match="lines above the heading 'Name'"):
        exercises(roster=tmp_path / "names.txt")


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
