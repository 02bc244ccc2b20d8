"""Proof trees that are changed, or moved onto falsified claims, which mpmath judges on a grid.

A changed proof of a true claim may well fail, so only a false claim binds the verifier.
"""

import copy
import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import Any

from campaigns.certificates import Case, plain
from campaigns.claim_families import true_and_false_twins
from oipac_verify import InputError, prove
from oipac_verify.formats.claims import Claim, ClaimFile, Use, lines, read_claims
from oipac_verify.kernel.judgement import Judgement
from oipac_verify.kernel.syntax import parse_statement, parse_term
from oipac_verify.kernel.terms import Statement
from oipac_verify.verifier.outcome import Report
from tests.search.generated import faults

__all__ = ["false_conclusions", "honest", "judge", "mutate"]

_CORPUS = Path(__file__).parents[2] / "tests" / "claims" / "corpus"
_SECONDS = 1
_RELATIONS = [("<=", "<"), (">=", ">"), ("<=", ">="), (">=", "=="), ("> 0", ">= 0"), ("< ", "<= ")]
_VALUES = ["0", "1", "2", "-1", "1/2", "1/0", "x", "x + 1", "x - 1", "x/2", "-x"]
# By goal: the goal of its twin; and for a twin, assumptions under which it is known to be false.
_twins: dict[str, str] = {}
_false_under: dict[str, set[str]] = {}


def honest(rng: Random, folder: Path) -> Case:
    """A proved claim, half of the time with a second that is an instance of it."""
    while True:
        lemma = rng.choice(_textbook()) if rng.random() < 0.5 else _generated(rng)
        claims = [_claim("lemma", lemma)]
        if rng.random() < 0.5:
            shift = {name: f"{name} + 1" for name in lemma.names[:1]}
            moved = lemma.substitute({name: parse_term(text) for name, text in shift.items()})
            instance = Statement(lemma.variables, moved.assumptions, moved.goals)
            claims.append(_claim("instance", instance, Use(claim="lemma", values=dict(shift))))
        if results := prove(ClaimFile(claims=tuple(claims)), timeout=_SECONDS):
            return Case(plain(results.certificate), {"timeout": _SECONDS})


@cache
def _textbook() -> list[Statement]:
    files = (read_claims(_CORPUS / f"{name}.toml") for name in ("textbook", "further"))
    claims = (claim for file in files for claim in file.claims if claim.expect == "proved")
    statements = (parse_statement(c.vars, lines(c.assume), c.show) for c in claims)
    return [item for item in statements if 1 <= len(item.variables) <= 2 and len(item.goals) == 1]


def _generated(rng: Random) -> Statement:
    true, false = true_and_false_twins(rng)
    twin = _twins[str(true.goals[0])] = str(false.goals[0])
    _false_under.setdefault(twin, set()).update(map(str, false.assumptions))
    return true


def _claim(name: str, statement: Statement, *uses: Use) -> Claim:
    assume, show = tuple(map(str, statement.assumptions)), str(statement.goals[0])
    return Claim(id=name, vars=dict(statement.variables), assume=assume, show=show, uses=uses)


def mutate(case: Case, rng: Random) -> None:
    (file,) = case.document["files"]
    claim = rng.choice(file["content"]["claims"])
    parts = file["evidence"][claim["id"]]
    if rng.random() < 0.8:
        _falsify(claim, parts, rng)
    if rng.random() < 0.25:
        point = dict.fromkeys(claim["vars"], rng.choice(("1", "2", rng.choice(_VALUES))))
        parts["claim"] = {
            "verdict": rng.choice(("refuted", "refuted", "undefined")),
            "witness": point,
        }
    elif rng.random() < 0.5 and (slots := list(_slots(parts[rng.choice(list(parts))]))):
        _forge(claim, slots, rng)


def _falsify(claim: dict[str, Any], parts: dict[str, Any], rng: Random) -> None:
    """Change the claim, and the evidence to match, so that it is not rejected out of hand."""
    main, choice = parts["claim"], rng.randrange(6)
    if choice < 3 and claim["show"] in _twins:
        claim["show"] = _twins[claim["show"]]
    elif choice == 2 and claim["assume"] and "order" in main:
        del claim["assume"][gone := rng.randrange(len(claim["assume"]))]
        main["order"] = [index - (index > gone) for index in main["order"] if index != gone]
    elif choice == 3 and claim["uses"]:
        claim["uses"][0]["with"] = {name: rng.choice(_VALUES) for name in claim["vars"]}
    elif choice == 4 and "integer" in claim["vars"].values():
        claim["vars"] = dict.fromkeys(claim["vars"], "real")
    else:
        numeral = rng.choice(
            re.findall(r"\b\d+\b", " ".join([claim["show"], *claim["assume"], "1"]))
        )
        nearby = rng.choice((f"{numeral}.000001", f"{int(numeral) + 1}", f"({numeral} - 1e-6)"))
        old, new = rng.choice([rng.choice(_RELATIONS), (rf"(?<![\w.]){numeral}(?![\w.])", nearby)])
        for key in rng.choice((["show"], ["assume"], ["show", "assume"])):
            claim[key] = _rewritten(claim[key], old, new)
        if rng.random() < 0.7:
            parts["claim"] = _rewritten(main, old, new)


def _rewritten(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _rewritten(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_rewritten(item, old, new) for item in value]
    return re.sub(old, new, value) if isinstance(value, str) else value


def _slots(node: Any) -> Iterator[tuple[list[Any], int]]:
    """Each place at which a proof stands."""
    for index, premise in enumerate((node or {}).get("premises", ())):
        yield node["premises"], index
        yield from _slots(premise)


def _forge(claim: dict[str, Any], slots: list[tuple[list[Any], int]], rng: Random) -> None:
    (holder, index), (other, other_index) = rng.choices(slots, k=2)
    node, goal, name = holder[index], claim["show"], rng.choice(list(claim["vars"]))
    value, flag = rng.choice(_VALUES), rng.random() < 0.5
    rule = rng.choice(
        [
            {"rule": "have", "claim": goal},
            {"rule": "positive", "facts": [goal] * flag, "multipliers": [value]},
            {"rule": "positive", "summands": [{"basis": [name], "gram": [[value]]}]},
            {"rule": "cases", "case": rng.choice((goal, f"log({name}) > 0", f"{name} > {value}"))},
            {"rule": "instance", "assume": [goal] * flag, "show": goal, "values": {name: value}},
            {"rule": "replace", "old": name, "new": value},
            {"rule": "rewrite", "to": rng.choice(("0 >= 0", "1 > 0", goal)), "factor": value},
            {"rule": "enclose", "box": {key: [value, "3"] for key in claim["vars"]}},
            {"rule": "monotone", "variable": name, "fresh": "y", "anchor": value, "rising": flag},
        ]
    )
    rule["premises"] = [copy.deepcopy(rng.choice((None, node))) for _ in range(rng.randint(1, 4))]
    algebra = {"rule": "algebra", "linear": flag, "integers": True, "facts": True}
    choices = [None, rule, algebra | {"run": rng.randrange(1000)}, other[other_index]]
    if node:
        choices += [
            node | {key: not node.get(key)} for key in ("rising", "strict") if "fresh" in node
        ]
        choices += [node | {key: value} for key in ("anchor", "new", "factor") if key in node]
        choices.append(node | {"premises": node.get("premises", [])[::-1]})
    holder[index] = copy.deepcopy(rng.choice(choices))


def judge(case: Case) -> bool | None:
    claims = (claim for file in case.document["files"] for claim in file["content"]["claims"])
    return False if any(c.get("assumed") or _is_false(json.dumps(c)) for c in claims) else None


@lru_cache(maxsize=2**10)
def _is_false(text: str) -> bool:
    claim = json.loads(text)
    known = _false_under.get(claim["show"])
    if known is not None and known.issuperset(claim.get("assume", ())):
        return True
    try:
        return any(faults(_statement(claim), Judgement("proved", "")))
    except InputError:
        return True


def _statement(claim: dict[str, Any]) -> Statement:
    return parse_statement(claim.get("vars", {}), lines(claim.get("assume", ())), claim["show"])


def false_conclusions(case: Case, report: Report) -> Iterator[str]:
    """Each claim's own verdict must be right, whatever becomes of the certificate."""
    checks = {check.name: check for check in report.checks}
    for claim in case.document["files"][0]["content"]["claims"]:
        check = checks.get(f"claim.{claim['id']}")
        verdict = check and check.values.get("verdict")
        if verdict == "proved" and _is_false(json.dumps(claim)):
            yield f"{claim['id']} is false, but proved"
        if check and verdict == "refuted":
            witness = tuple((name, parse_term(text)) for name, text in check.witness.items())
            yield from faults(_statement(claim), Judgement("refuted", "", witness))
