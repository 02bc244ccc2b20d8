import pytest

from oipac_verify import exercises, learn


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
