"""The learner's voters, the verifier's and a literal transcription of the manual all agree."""

import numpy as np
import pytest

from oipac_verify.classes import resolve, trace_of
from oipac_verify.formats.forest import Forest
from oipac_verify.learner.pac import erm, trees
from oipac_verify.specification.arrangement import arrange
from oipac_verify.specification.bagging import Training, bag_of
from oipac_verify.specification.voters import columns_of, says_plus, votes
from oipac_verify.verifier.run import erm as verifier_erm
from oipac_verify.verifier.run import trees as verifier_trees
from tests.runs import literal, literal_voters


def messy(n, seed, features=5, values=7):
    """Numbers with gaps, and categories with gaps in every other column."""
    rng = np.random.default_rng(seed)
    points = rng.integers(values, size=(n, features)).astype(float)
    labels = np.where((points[:, 0] > 3) ^ (rng.random(n) < 0.3), 1, -1).astype(np.int8)
    points[rng.random(points.shape) < 0.1 * (seed % 3)] = np.nan
    names = tuple(map(str, range(values)))
    return points, labels, tuple(names if j % 2 else None for j in range(features))


def training_of(name, points, labels, levels=None):
    found = arrange(points, labels, levels, 0)
    return Training.of(resolve(name), points, labels, found)


@pytest.mark.parametrize("solver", [erm, verifier_erm])
@pytest.mark.parametrize("name", ["thresholds", "intervals", "intervals:2", "stumps", "finite"])
def test_each_minimizer_is_the_first_of_the_best(name, solver):
    for seed in range(24):
        n = 1 + 2 * (seed % 8)
        data = messy(n, seed) if name == "stumps" else literal.sample(name, n, seed, noise=0.4)
        training = training_of(name, *data)
        weights = np.vstack([training.weights(range(4)), training.labels, 0 * training.labels])
        forest = solver.exact_erms(training.hypotheses, training.columns, weights)
        expected = [literal_voters.erm(name, training.columns, bag) for bag in weights]
        assert literal_voters.trees_of(forest) == expected


@pytest.mark.parametrize("name", ["thresholds", "intervals", "intervals:3", "stumps", "finite"])
def test_a_minimizer_errs_as_little_as_the_classs_trace_allows(name):
    points, labels = literal.sample("intervals:2" if ":" in name else name, 60, 1, values=11)
    forest = erm.exact_erms(resolve(name), columns_of(points), labels[None])
    patterns, (found,) = trace_of(name, points), says_plus(forest, points)
    assert (patterns == found).all(axis=1).any()
    assert (found != (labels > 0)).sum() == (patterns != (labels > 0)).sum(axis=1).min()


@pytest.mark.parametrize("name", ["thresholds", "intervals:2", "stumps"])
def test_a_minimizer_depends_on_its_bag_alone(name):
    points, labels = literal.sample(name, 41, 2, values=30, noise=0.4)
    for index in range(8):
        bag = bag_of(b"key", index, 21)
        among_all = erm.exact_erms(resolve(name), columns_of(points), (labels * bag)[None])
        alone = erm.exact_erms(
            resolve(name), columns_of(points[bag][::-1]), labels[None, bag][:, ::-1]
        )
        assert among_all.first_difference(alone) is None


@pytest.mark.parametrize("solver", [trees, verifier_trees])
def test_the_trees_are_those_of_the_manual(solver):
    for seed, (n, features, values) in enumerate(
        [(1, 1, 7), (9, 2, 2), (41, 5, 2), (61, 5, 7), (61, 1, 40), (75, 11, 50)]
    ):
        training, bags = training_of("trees", *messy(n, seed, features, values)), range(3, 7)
        cases = zip(training.weights(bags), *training.starts(bags), strict=True)
        expected = [literal_voters.greedy_tree(training.columns, *case) for case in cases]
        assert literal_voters.trees_of(solver.greedy_trees(training, bags)) == expected


def test_both_sides_agree_past_255_values_and_at_the_greatest_depth():
    points, labels, levels = messy(2501, 1, 4, 600)
    chain = (
        np.arange(1201.0)[:, None] // 6,
        np.where(np.arange(1201) // 6 % 2, 1, -1),
        (("",) * 201,),
    )
    for data in ((points, labels, levels), chain):
        training = training_of("trees", *data)
        forest = trees.greedy_trees(training, range(2))
        assert forest.first_difference(verifier_trees.greedy_trees(training, range(2))) is None
    assert forest.sizes.tolist() == [2 * 64 + 1] * 2
    training = training_of("stumps", points, labels, levels)
    arguments = training.hypotheses, training.columns, training.weights(range(5))
    assert erm.exact_erms(*arguments).first_difference(verifier_erm.exact_erms(*arguments)) is None


def test_votes_follow_each_tree_to_its_leaf():
    forest = trees.greedy_trees(training_of("trees", *messy(81, 2)), range(5))
    queries = messy(60, 5, values=9)[0]
    grown = literal_voters.trees_of(forest)
    expected = [sum(literal_voters.vote(tree, point) for tree in grown) for point in queries]
    assert votes(forest, queries).tolist() == expected
    assert trees.compiled_votes(forest, queries).tolist() == expected


def test_a_bag_is_a_random_half_of_a_random_prefix():
    shares = np.mean([bag_of(b"key", index, 4) for index in range(4000)], axis=0)
    assert shares == pytest.approx([1 / 2] * 4 + [3 / 8, 2 / 8, 1 / 8], abs=0.025)
    assert bag_of(b"key", 0, 5000, exact=False).mean() == pytest.approx(5 / 8, abs=0.02)


@pytest.mark.parametrize(
    ("sizes", "tests", "values", "reason"),
    [
        ([3], [0, -1], [1, 1, 1], "one test for each value"),
        ([2], [0, -1, -1], [1, 1, 1], "add up to their nodes"),
        ([3], [-2, -1, -1], [1, 1, 1], "name a feature"),
        ([3], [-1, 0, -1], [1, 1, 1], "one whole tree"),
        ([2, 1], [0, -1, -1], [1, 1, 1], "one whole tree"),
        ([3], [0, 0, -1], [1, 1, 1], "one whole tree"),
        ([3], [0, -1, -1], [1, 1, 2], "must vote 1 or -1"),
    ],
)
def test_a_forest_is_made_of_whole_trees(sizes, tests, values, reason):
    with pytest.raises(ValueError, match=reason):
        Forest(np.array(sizes), np.array(tests), np.array(values, float))
