"""A small share of the campaign of damaged files."""

from itertools import islice

import pytest

from campaigns.readers import READERS, outcomes


@pytest.mark.parametrize("reader", READERS)
def test_a_damaged_file_is_read_or_refused(reader):
    assert set(islice(outcomes(reader, seed=0), 400)) == {"read", "refused"}
