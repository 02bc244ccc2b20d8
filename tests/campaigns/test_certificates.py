"""A small share of the campaign of mutated certificates."""

from itertools import islice

import pytest

from campaigns.certificates import KINDS, trials
from oipac_verify.verifier.outcome import Report, Verdict


@pytest.mark.parametrize("kind", KINDS)
def test_mutants_are_judged_as_brute_force_judges_them(kind):
    finished = list(islice(trials(kind, seed=0), 100))
    assert {trial.name: trial.fault for trial in finished if trial.fault} == {}
    assert {"refuted", "malformed"} <= {trial.verdict for trial in finished}


@pytest.mark.parametrize(
    ("verdict", "fault"),
    [(Verdict.VERIFIED, "false acceptance"), (Verdict.REFUTED, "true, but not verified")],
)
def test_the_campaign_notices_a_wrong_verifier(monkeypatch, verdict, fault):
    monkeypatch.setattr(Report, "verdict", verdict)
    assert any(trial.fault == fault for trial in islice(trials("cube", seed=0), 100))
