"""A small share of the campaign of time-outs and colliding names."""

from random import Random

from campaigns import linking
from oipac_verify.specification.claims import links as claim_links
from oipac_verify.specification.claims import outline


def test_no_time_limit_lets_a_false_file_pass():
    assert [fault for seed in range(3) for fault in linking.time_outs(Random(seed))] == []


def test_no_names_print_alike():
    assert [fault for seed in range(40) for fault in linking.colliding_names(Random(seed))] == []


def test_the_campaign_notices_names_that_are_let_through(monkeypatch):
    def here(function, calls, **options):
        return [outline.read_through(*call) for call in calls]

    monkeypatch.setattr(outline, "run_limited", here)
    monkeypatch.setattr(claim_links, "_refuse_lookalikes", lambda statement: None)
    faults = (fault for seed in range(40) for fault in linking.colliding_names(Random(seed)))
    assert any("print alike" in fault for fault in faults)
