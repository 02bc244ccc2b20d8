"""The learner and the bounds that Coq reasons about are the product's."""

import json
import re
import shutil
import subprocess
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from oipac_verify.classes import resolve
from oipac_verify.kernel.terms import number
from oipac_verify.learner.pac import erm as learner
from oipac_verify.specification.bagging import bag_of
from oipac_verify.specification.claims.ledgers import enclose, proofs_folder, shipped
from oipac_verify.specification.split import blocks
from oipac_verify.specification.voters import columns_of, says_plus, votes
from oipac_verify.verifier.run import erm as verifier
from oipac_verify.verifier.run.threshold import best_threshold

EACH_ERM = pytest.mark.parametrize(
    "exact_erms", [learner.exact_erms, verifier.exact_erms], ids=["learner", "verifier"]
)


@pytest.fixture(scope="module")
def ask(coqc, tmp_path_factory):
    """Run commands after loading the definitions, and return the value that each prints."""
    folder = tmp_path_factory.mktemp("coq")

    def compiled(name):
        command = [coqc, "-Q", ".", "Oipac", name]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name in ("Statements.v", "Programs.v"):
        shutil.copy(proofs_folder() / "coq" / name, folder)
        compiled(name)

    def answers(*commands):
        start = "From Oipac Require Import Programs. Set Printing Depth 100000."
        Path(folder, "Ask.v").write_text("\n".join([start, *commands]), "utf-8")
        return re.findall(r"= (.*?) : ", " ".join(compiled("Ask.v").split()))

    return answers


def written(value):
    return json.dumps(np.asarray(value).tolist()).replace(",", ";")


def computed(ask, terms):
    answers = ask("Open Scope nat_scope.", *(f"Compute {term}." for term in terms))
    return [json.loads(answer.replace(";", ",")) for answer in answers]


@EACH_ERM
def test_votes_and_predictions_agree_on_finite_classes(ask, exact_erms):
    random, terms, expected = np.random.default_rng(0), [], []
    for case in range(60):
        n, size, count = (int(random.integers(*span)) for span in ((6, 17), (2, 6), (1, 8)))
        table = random.choice([-1.0, 1.0], (6, size))
        places, labels = random.integers(6, size=n), random.choice([-1, 1], n).astype(np.int8)
        bags = np.array([bag_of(b"%d" % case, index, n // 3) for index in range(count)])

        training, validation = blocks(n)
        columns = columns_of(table[places[training]])
        scores = votes(exact_erms(resolve("finite"), columns, bags * labels[training]), table)
        threshold, _ = best_threshold(scores[places[validation]], labels[validation])
        expected.append(((scores + count) // 2).tolist())
        expected.append([threshold is not None and bool(score >= threshold) for score in scores])

        erm = f"(first_minimizer (map (fun h x => nth x h false) {written(table.T > 0)}))"
        given = f"{written(bags)} (combine {written(places)} {written(labels > 0)})"
        terms.append(f"map (votes {erm} {given}) (seq 0 6)")
        terms.append(f"map (learner {erm} central_threshold ({n} / 3) {given}) (seq 0 6)")
    assert computed(ask, terms) == expected


def test_the_bags_have_the_same_distribution(ask):
    (bags,), draws = computed(ask, ["all_bags 3"]), 12_000
    listed = Counter((*bag, *[False] * (5 - len(bag))) for bag in bags)
    drawn = Counter(tuple(bag_of(b"test", index, 3).tolist()) for index in range(draws))
    assert drawn.keys() == listed.keys()
    for bag, copies in listed.items():
        mean = draws * copies / len(bags)
        assert abs(drawn[bag] - mean) < 4 * mean**0.5


@EACH_ERM
@pytest.mark.parametrize("name", ["thresholds", "intervals", "intervals:2", "stumps"])
def test_a_voter_depends_only_on_the_multiset_in_its_bag(exact_erms, name):
    """The theorem fails for an ERM that puts its cuts at the values of rows outside the bag."""
    random, features = np.random.default_rng(1), 2 if name == "stumps" else 1
    queries = np.array(list(product(np.arange(-1, 8, 0.5), repeat=features)))
    for _ in range(40):
        points = random.integers(7, size=(9, features)).astype(float)
        weights = random.integers(-1, 2, 9).astype(np.int8)
        weights[0] = 1
        found = [
            says_plus(exact_erms(resolve(name), columns_of(points[r]), weights[None, r]), queries)
            for r in (np.arange(9), random.permutation(np.flatnonzero(weights)))
        ]
        assert np.array_equal(*found)


@pytest.mark.parametrize(
    ("step", "formula"),
    [
        ("bound", "rate 21 190 L (d + ln (1 / delta)) n"),
        ("all-bags", "with_all_bags k L K x g"),
        ("many-bags", "with_many_bags k L K x g M lam"),
        ("few-bags", "with_few_bags k L K x g M lam (ln (k / bag_delta))"),
    ],
)
def test_the_ledger_has_the_same_bounds(ask, step, formula):
    names = ["k", "L", "K", "x", "g", "M", "lam", "bag_delta", "d", "delta", "n"]
    unfolded = "rate with_all_bags with_many_bags with_few_bags validated training"
    (text,) = ask(
        f"Section Bound. Variables {' '.join(names)} : R.",
        f"Eval cbv beta zeta delta [{unfolded}] in {formula}. End Bound.",
    )
    theory = shipped("bagging")
    in_coq = theory.term(re.sub(r"(ln|exp) (\w+)", r"\1(\2)", text).replace("ln", "log"))
    (goal,) = theory.comparisons(theory.claims[step].show)
    random = np.random.default_rng(2)
    for _ in range(3):
        values = {name: Fraction(int(random.integers(1, 200)), 1000) for name in names}
        values |= {name: int(random.integers(5000, 9000)) for name in "kKMnd"}
        terms = {name: number(value) for name, value in values.items()}
        ours, theirs = (enclose(term.substitute(terms))[0] for term in (in_coq, goal.right))
        assert abs(ours - theirs) < Fraction(1, 10**20)


def test_the_printed_constants_are_those_of_the_theorem():
    statements = (proofs_folder() / "coq/Statements.v").read_text("utf-8")
    ((a, b),) = re.findall(r"\(every_bag n\) \(rate (\d+) (\d+) ", statements)
    # `oipac constants bagging` prints this statement as its conclusion.
    printed = str(shipped("bagging").statement("bound"))
    assert re.findall(r"risk <= L \+ \(?(\d+)\*sqrt.* \+ (\d+)\*", printed) == [(a, b)]
