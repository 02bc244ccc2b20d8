"""Deciding statements in worker processes, each under a time limit, and none of them twice."""

from collections.abc import Sequence
from dataclasses import replace

from oipac_verify.kernel.terms import Statement
from oipac_verify.specification.claims.links import MAIN, Obligation
from oipac_verify.verifier.proof.verdicts import NOTHING_FOUND, Decision, decide_in_workers

__all__ = ["DEFAULT_TIMEOUT", "WORKER", "decide", "decide_obligations", "forget"]

DEFAULT_TIMEOUT = 5.0
WORKER = "oipac_verify.prover.attempt"

_MOST_DROPPED = 4
# One false lemma puts all that follows it in doubt, so each gets only a short search.
_WITNESS_SECONDS = 1.0
_REMEMBERED = 5_000
_decided: dict[Statement, Decision] = {}


def decide(statements: Sequence[Statement], timeout: float) -> list[Decision]:
    """Search for evidence on each statement and have the kernel judge it.

    Verdicts other than unknown are remembered, so a file that changes little is quick to prove
    again in the same process.
    """
    found = {statement: _decided.get(statement) for statement in statements}
    fresh = [statement for statement, decision in found.items() if decision is None]
    calls = [(statement, timeout) for statement in fresh]
    decisions = decide_in_workers(f"{WORKER}:attempt", calls, timeout, "proving")
    if len(_decided) > _REMEMBERED:
        forget()
    new = dict(zip(fresh, decisions, strict=True))
    _decided.update((k, v) for k, v in new.items() if v.judgement.verdict != "unknown")
    return [found[statement] or new[statement] for statement in statements]


def decide_obligations(obligations: Sequence[Obligation], timeout: float) -> list[Decision]:
    """Decide the obligations of claims, with evidence as a certificate stores it.

    An assumed claim is searched for a counterexample for at least the default time, since a
    shorter limit would let it pass.
    """
    found: dict[int, Decision] = {}
    for is_assumed, seconds in ((False, timeout), (True, max(timeout, DEFAULT_TIMEOUT))):
        group = {
            place: item
            for place, item in enumerate(obligations)
            if (item.claim.assumed and item.part == MAIN) == is_assumed
        }
        found |= zip(group, _with_uses(list(group.values()), seconds), strict=True)
    decisions = [found[place] for place in range(len(obligations))]
    return _without_doubtful_facts(obligations, decisions, min(timeout, _WITNESS_SECONDS))


def _without_doubtful_facts(
    obligations: Sequence[Obligation], decisions: list[Decision], timeout: float
) -> list[Decision]:
    """A fact whose lemma or side conditions failed can prove a false goal, so seek its witness."""
    failed: set[str] = set()
    retries: dict[int, list[int]] = {}
    for place, (item, decision) in enumerate(zip(obligations, decisions, strict=True)):
        claim, is_proved = item.claim, decision.judgement.verdict == "proved"
        if any(use.claim in failed for use in claim.links) or not (is_proved or claim.assumed):
            failed.add(claim.id)
        if claim.id in failed and is_proved and item.part == MAIN and item.facts:
            retries[place] = [use for use in item.brought if use not in item.facts]
    again = decide([obligations[place].using(uses) for place, uses in retries.items()], timeout)
    for (place, uses), decision in zip(retries.items(), again, strict=True):
        if decision.judgement.verdict == "refuted":
            decisions[place] = _naming(obligations[place], uses, decision)
    return decisions


def _with_uses(obligations: Sequence[Obligation], timeout: float) -> list[Decision]:
    """Try each with all its uses, and then with fewer.

    A conclusion can lead the search astray. One that rests on an assumed claim must also be met
    by the proof's example, and an identity often has no example that arithmetic can confirm.
    """
    first = decide([item.using() for item in obligations], timeout)
    found = [_naming(item, [*item.brought], d) for item, d in zip(obligations, first, strict=True)]
    retries = [
        (place, uses)
        for place, item in enumerate(obligations)
        if first[place].judgement.verdict == "unknown" and not first[place].crashed
        for uses in _fewer(item)
    ]
    again = decide([obligations[place].using(uses) for place, uses in retries], timeout)
    for (place, uses), decision in zip(retries, again, strict=True):
        item, verdict = obligations[place], decision.judgement.verdict
        if found[place].judgement.verdict == "unknown" != verdict and item.allows(uses, verdict):
            found[place] = _naming(item, uses, decision)
    return found


def _fewer(obligation: Obligation) -> list[list[int]]:
    """The uses without each of the likeliest culprits, without equations or facts, and none."""
    brought, facts = obligation.brought, obligation.facts
    equations = {use for use in brought if any(item.relation == "==" for item in brought[use])}
    ranked = sorted(brought, key=lambda use: (use in equations, use in facts, use), reverse=True)
    groups = (*([use] for use in ranked[:_MOST_DROPPED]), equations, facts, brought)
    dropped = filter(None, dict.fromkeys(map(frozenset, groups)))
    return [[use for use in brought if use not in group] for group in dropped]


def _naming(obligation: Obligation, uses: list[int], decision: Decision) -> Decision:
    if decision.statement == obligation.statement or decision.evidence in (None, NOTHING_FOUND):
        return decision
    return replace(decision, evidence={"uses": uses, **decision.evidence})


def forget() -> None:
    """Drop the remembered verdicts."""
    _decided.clear()
