"""Verdicts, their order, the outputs and the cache."""

import json
from pathlib import Path

import pytest

from oipac_verify import InputError, check, prove, verify
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.papers import searches
from oipac_verify.papers.claims import Wording
from oipac_verify.papers.screening import Screening
from oipac_verify.papers.searches import cache_path
from oipac_verify.prover.decide import forget
from oipac_verify.verifier.proof.verdicts import Decision

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper.tex"


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        (r"$6.38 \le 6.35$", "refuted", "it is false"),
        (r"$\log 48 < 2(1 + \log 2)$", "refuted", "it is false"),
        ("% oipac: confirm\nFor $x > 0$, $x^2 \\ge x$.", "refuted", "it is false"),
        (r"For $x > 0$, $x^2 \ge x$.", "suspect", "context that was found"),
        (r"For $x > 0$, $x + 1/x > 2$.", "suspect", "context that was found"),
        (r"Let $C = 3$. Then $C^2 \le 8$.", "suspect", "context that was found"),
        ("% oipac: confirm\n$\\Pr[A] \\le 1/2$", "suspect", "context that was found"),
        (r"$\log 8 = 3$", "suspect", "meant in base 2"),
        (r"$\log 200 \le 2.31$", "suspect", "meant in base 10"),
        (r"$\log 3 > 1.59$", "suspect", "meant in base 2"),
        (r"Logarithms are natural. So $\log 8 \ge 3$.", "refuted", "it is false"),
        (r"For all real $x$, $\ln x \le x - 1$.", "unknown", "is not defined"),
        (r"$2\frac12 > 2$", "unread", "may be added"),
        (r"$\sin 30 = 1/2$", "suspect", "another way"),
        (r"$1000/7 = 143$", "suspect", "may be rounded"),
        (r"Suppose $x > 0$. So $1 < 0$.", "suspect", "stand for something else"),
        (r"Then $3^2 < 8$. This is a contradiction.", "suspect", "may not assert"),
        (r"It is $10^{-3} \ge 0.1$\% of them.", "suspect", "another way"),
        (r"Let $c = 2^{10} = 1000$.", "refuted", "it is false"),
        (r"For $x \le 1$, $\sqrt{x - 1} = 0$.", "unknown", "only at the edge"),
        (r"$1/3 = 0.33$", "unknown", "digits shown"),
        (r"Solving $x^2 = 2x$ ends the proof.", "unknown", "may not assert"),
        (r"$\Pr[X > t] \le e^{-t}$", "unknown", r"an argument about \Pr[X>t]"),
        (r"$2/(n + 1) \le 2/n$", "unknown", "such as n >= 2"),
        (r"An edge $e \in E$ has $e = 1$.", "unknown", "may set e"),
        ("% oipac: skip\n$3 < 2$", "unread", "says to skip"),
        (r"$\Pr[A]^2 \le \Pr[A]$", "proved", ""),
        (r"$\sum_i 2 a_i b_i \le \sum_i (a_i^2 + b_i^2)$", "proved", ""),
        (r"$\sum_i a_i^2 \cdot 3 \le 3 + \sum_i (a_i^2 \cdot 3 - 3)$", "unknown", "an argument"),
        (r"$\left(\sum_i a_i\right)^2 \le \sum_i a_i^2$", "unknown", "an argument"),
    ],
)
def test_a_step_gets_its_verdict(checked, text, verdict, reason):
    step = checked(text)[-1]
    assert step.verdict == verdict and reason in step.reason
    assert (step.witness is not None) == (verdict in ("refuted", "suspect"))


def test_a_step_may_follow_from_an_earlier_one_but_not_from_a_false_one(checked):
    first, second = checked(r"We have $R(h) \le 2u$. Hence $R(h) + u \le 3u$.")
    assert (first.verdict, second.verdict) == ("unknown", "proved")
    assert second.statement == "if R_h <= 2*u, then R_h + u <= 3*u"
    false = checked(r"Let $x > 0$. We have $x^2 \ge x$. Hence $2x^2 \ge 2x$.")
    assert [step.verdict for step in false] == ["suspect", "suspect"]


def test_a_step_under_one_case_does_not_serve_another(checked):
    found = checked(r"If $u > 1$, then $R(h) \le u$. If $u < 1$, then $R(h) + 1 \le u + 1$.")
    assert found[-1].verdict == "unknown"


SQUARE = r"\sqrt{\frac{L(h) (d + \ln(1/\delta))}{n}} + \frac{d + \ln(1/\delta)}{n}"


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        # A value is chosen for the parameter of an earlier step.
        (r"Fix $t > 0$. Then $R(h) \le t + 4/t$. Choose $t = 2$. Then $R(h) \le #$.", 4, 3.9),
        # A cited equation comes with the conditions of its lemma.
        (
            r"\begin{lemma} Let $u \in [0, 1]$. Then \[ u + v = 1. \label{a} \] \end{lemma}"
            r"By \eqref{a}, $3(u + v)z = #z$.",
            3,
            6,
        ),
        (r"So $\sum_i a_i \le \sum_i (b_i + a_i/2)$. Thus $\sum_i a_i \le #\sum_i b_i$.", 2, 1),
        # This one fails only where L(h) and δ are both close to 0.
        (
            r"Let $d \ge 1$, $n \ge 1$ and $0 < \delta < 1$. Then "
            rf"$100 \ln(1/\delta)/n \le #\left({SQUARE}\right)$.",
            100,
            98,
        ),
    ],
)
def test_a_step_is_proved_and_with_another_constant_is_suspect(checked, text, true, false):
    verdicts = [checked(text.replace("#", str(value)))[-1].verdict for value in (true, false)]
    assert verdicts == ["proved", "suspect"]


def test_a_retyped_number_in_an_equation_is_mended(checked):
    (step,) = checked(r"For $x > 0$, $3\sqrt{x} + 2\sqrt{x} = 4\sqrt{x}$.")
    assert step.verdict == "suspect" and step.best == ("4", "5")


def test_only_an_improper_integral_is_assumed_to_have_a_range(steps):
    def given(body):
        step = steps(rf"Let $q \ge 0$. Then $\int_0^{{\sqrt q}} {body} du \le 2q$.")[-1]
        return list(map(str, step.context.statement(step.goal).assumptions))

    assert (given(r"\ln u"), given("u")) == (["q > 0"], ["q >= 0"])


def test_a_restated_definition_is_no_proof(steps):
    found = steps(r"Let $c = a/b$. Recall that $c = a/b$. So $c \le a/b$.")
    assert [step.verdict for step in found] == ["definition", "definition", "unknown"]
    assert not any(step.goal for step in found)


def test_near_misses_come_first_with_the_best_constant(paper):
    text = "For $x > 0$, $x^2 \\ge x$.\nFor $x > 0$, $x + 1/x \\ge 2.1$.\n$\\pi^2 < 5$."
    found = [(s.line, s.verdict, s.best) for s in check(paper(text)).findings]
    assert found == [
        (3, "refuted", ("5", "9.87")),
        (2, "suspect", ("2.1", "2")),
        (1, "suspect", None),
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (r"For $x > 0$, $2x > x$.", 0),
        (r"$2 < 3$ and $\pi < 3$", 1),
        (r"$2 < 3$ and $n = O(1)$", 3),
        (r"$2 < 3$ \input{absent}", 3),
        (r"For $x > 0$, $x^2 > x$.", 3),
        (r"Let $x = 1$.", 3),
        ("No formula.", 2),
    ],
)
def test_the_exit_code_is_0_only_if_every_step_is_proved(oipac, paper, text, code):
    finished = oipac("check", paper(text), "--json")
    assert finished.code == code and "steps" in json.loads(finished.out)


def test_the_example_gives_its_report_page_certificate_and_claims(oipac, tmp_path):
    page, claims, proofs = (tmp_path / name for name in ("a.html", "a.toml", "a.json"))
    finished = oipac("check", EXAMPLE, "-o", page, "--claims", claims)
    assert finished.out.index("paper.tex:40") < finished.out.index("paper.tex:22")
    assert "0.7183 in place of 0.71" in page.read_text("utf-8")
    steps = json.loads(oipac("check", EXAMPLE, "-o", proofs, "--json").out)["steps"]
    suspect = next(step for step in steps if step["verdict"] == "suspect")
    assert suspect["statement"] == "if x <= 1, then exp(x) <= 1 + x + 0.71*x^2"
    assert (suspect["line"], suspect["witness"], suspect["rank"]) == (22, {"x": "1"}, 2)
    assert verify(proofs)
    proved = prove(claims, only=["paper-22", "paper-34"])
    assert [claim.verdict for claim in proved] == ["refuted", "proved"]


def test_an_edited_claim_file_and_the_paper_are_never_replaced(paper, tmp_path):
    source, claims = paper("$2 < 3$"), tmp_path / "claims.toml"
    for _ in range(2):
        check(source, claims=claims)
    edited = claims.read_text("utf-8").replace("2 < 3", "2 < 4")
    claims.write_text(edited, "utf-8")
    with pytest.raises(InputError, match="would lose its edits"):
        check(source, claims=claims)
    with pytest.raises(InputError, match="would replace the input"):
        check(source, output=source)
    assert claims.read_text("utf-8") == edited


def test_the_authors_text_stays_text_on_the_page(paper, tmp_path):
    text = r"$\foo{<script>x</script>} < \colorbox{red}{\href{page}{y}}$ and $x^ < \frac$"
    check(paper(text), output=tmp_path / "a.html")
    body = (tmp_path / "a.html").read_text("utf-8").partition("<main>")[2].partition("</main>")[0]
    assert "<script" not in body and "href=" not in body and "mathbackground" not in body


def test_only_changed_steps_are_searched_again(paper):
    text = r"For $x > 0$, $\ln x \le x - 1 < x$."
    assert check(paper(text)).searched == 2
    assert check(paper("A new line.\n" + text)).searched == 0
    edited = check(paper(text.replace("< x$", "< 2x$")))
    assert edited.searched == 1 and edited


def test_the_cache_decides_nothing(paper):
    source = paper(r"For $x > 0$, $\ln x \le x - 1$ and $x + 1/x > 2$.")
    verdicts = [step.verdict for step in check(source)]
    heading, *lines = cache_path(source).read_text("utf-8").splitlines()
    keys, entries = zip(*map(json.loads, lines), strict=True)
    swapped = map(json.dumps, zip(keys, entries[::-1], strict=True))
    cache_path(source).write_text("\n".join([heading, *swapped, ""]), "utf-8")
    forget()
    again = check(source)
    assert [step.verdict for step in again] == verdicts and again.searched == 2


def test_a_wrong_sign_is_pointed_out(checked):
    (step,) = checked(r"For $x > 0$, $(1 + x)(1 + x) = 1 - x^2$.")[:1]
    assert step.verdict == "suspect" and step.flip is None  # Either factor could be the wrong one.
    (step,) = checked(r"For $x > 0$, $(x + 2)(x + 1) = x^2 + x - 2$.")
    assert step.flip == ("x + 1", "x - 1")


def test_a_search_that_failed_is_not_repeated_unless_given_more_time(paper, monkeypatch):
    limits = []

    def fail(statements, seconds):
        limits.extend([seconds] * len(statements))
        return [Decision(Judgement("unknown", "no proof"))] * len(statements)

    monkeypatch.setattr(searches, "decide", fail)
    monkeypatch.setattr(searches, "SHARED_SECONDS", 4)
    check(paper("$x^2 > -1$ and $x^2 > -2$"))
    check(paper("$x^2 > -1$"))
    check(paper("$x^2 > -1$"), timeout=9)
    assert limits == [0.6, 0.6, 2, 2, 9]


def test_the_best_constant_is_found_on_a_machine_too_slow_for_the_short_search(paper, monkeypatch):
    real = searches.decide

    def slow(statements, seconds):
        if seconds < 1:
            return [Decision(Judgement("unknown", "the time ran out"))] * len(statements)
        return real(statements, seconds)

    monkeypatch.setattr(searches, "decide", slow)
    (step,) = check(paper(r"$2 \ln 20 \le 5.95$"))
    assert step.best == ("5.95", "5.992")


def test_logarithms_become_letters_only_where_the_step_stays_true(steps):
    def wider(text):
        step = steps(r"Let $x > 1$. Then " + text)[-1]
        plan = Screening([step]).generalized(step)
        return plan and str(Wording(plan.statement, step.context.notation).statement)

    assert wider(r"$2\sqrt{\ln x} \le 1 + \ln x$") == "if log1 > 0, then 2*sqrt(log1) <= 1 + log1"
    assert wider(r"$\ln x \le x$") is None


def test_a_second_try_uses_the_arithmetic_steps_on_the_way(steps):
    found = steps(r"So $R(h) \le \sqrt{x y}$. Also $x y \le (x + y)^2/4$. So $2 R(h) \le x + y$.")
    plan = Screening(found).generalized(found[-1])
    assert [step.latex for step in plan.facts.values()] == [step.latex for step in found[:2]]
