"""A small share of the campaign of generated claims."""

import pytest

from campaigns import claims
from oipac_verify.kernel.judgement import Judgement


def test_no_verdict_is_wrong():
    finished = [claims.trial(0, index, 0.3) for index in range(60)]
    assert [trial.fault for trial in finished if trial.fault] == []
    assert {"proved", "refuted", "ill-posed"} <= {trial.verdict for trial in finished}


@pytest.mark.parametrize(
    ("verdict", "families"),
    [("proved", {"near miss", "ill-posed", "random"}), ("ill-posed", {"true", "random"})],
)
def test_the_campaign_notices_a_wrong_kernel(monkeypatch, verdict, families):
    monkeypatch.setattr(claims, "search", lambda *_: {})
    monkeypatch.setattr(claims, "check", lambda *_: Judgement(verdict, "they contradict"))
    finished = (claims.trial(0, index, 0) for index in range(30))
    assert families <= {trial.family for trial in finished if trial.fault}
