"""The bagged learner's bound for a given run, beside the rate that its ledger concludes."""

from fractions import Fraction
from random import Random

import pytest

from oipac_verify.bounds.bagging import bagging_excess, step_excess
from oipac_verify.bounds.enclosures import ball
from oipac_verify.errors import InputError
from oipac_verify.formats.claims import lines
from oipac_verify.kernel.terms import number
from oipac_verify.specification.claims.ledgers import LEDGERS, enclose, own_steps, shipped
from oipac_verify.specification.guarantees import guarantee

DELTA = Fraction(1, 20)


@pytest.mark.parametrize("d", [1, 30])
@pytest.mark.parametrize("n", [5, 10**4, 10**9])
@pytest.mark.parametrize("risk", [0, Fraction(1, 100), Fraction(1, 2)])
def test_the_bound_for_a_run_is_within_the_rate_and_near_it(d, n, risk):
    rate = min(1, guarantee("bagging").excess(d, n, DELTA, risk))
    assert rate / 3 <= bagging_excess(25 * d, None, n, DELTA, risk) <= rate


@pytest.mark.parametrize("step", ["all-bags", "many-bags", "few-bags"])
def test_the_formulas_and_their_conditions_are_the_ledgers(step):
    theory, rng, outcomes = shipped("bagging"), Random(step), set()
    (goal,) = theory.comparisons(theory.claims[step].show)
    # The first assumption is the bound on the width. Only "all-bags" has no other, as g < 1/2.
    (condition,) = theory.comparisons([*lines(theory.claims[step].assume)[1:], "2*g < 1"][0])
    for _ in range(30):
        values = {name: rng.randint(1, 500) for name in ("K", "M", "k")}
        values |= {name: Fraction(rng.randint(1, 99), 100) for name in ("L", "delta", "g", "lam")}
        found = step_excess(step, *map(ball, values.values()))
        terms = {name: number(value) for name, value in values.items()}
        terms |= {"x": theory.term("log(3/delta)").substitute(terms), "bag_delta": terms["delta"]}
        outcomes.add(applies := enclose(condition.gap.substitute(terms))[0] > 0)
        assert applies == (found is not None)
        if applies:
            expected = enclose(goal.right.substitute(terms))[1] - values["L"]
            assert float(found) == pytest.approx(float(expected), rel=1e-11)
    assert outcomes == {True, False}


def test_more_bags_give_a_smaller_bound():
    bounds = [
        bagging_excess(4, bags, 20_000, DELTA, Fraction(1, 10)) for bags in (1, 128, 10**4, None)
    ]
    assert bounds[0] == 1 and bounds == sorted(set(bounds), reverse=True)


@pytest.mark.parametrize("delta", [Fraction(1, 10**400), Fraction(999, 1000)])
def test_extreme_arguments_give_a_bound(delta):
    assert 0 < bagging_excess(Fraction(1, 10**9), 10**30, 10**120, delta) < Fraction(1, 10**6)


@pytest.mark.parametrize(
    "arguments",
    [(0, 9, 99, DELTA), (4, 0, 99, DELTA), (4, 9, 99, Fraction(1)), (4, 9, 99, DELTA, 2)],
)
def test_what_is_not_covered_is_refused(arguments):
    with pytest.raises(InputError, match="the bagging bound needs"):
        bagging_excess(*arguments)


@pytest.mark.parametrize("name", LEDGERS)
def test_each_assumed_step_says_whether_coq_proves_it(name):
    steps = (shipped(name).claims[step] for step in own_steps(shipped(name)))
    assert [step.id for step in steps if step.assumed and " Coq: " not in step.note] == []
