"""Whether the words around a formula hold back from asserting it."""

import re

from oipac_verify.papers.passages import Sentence
from oipac_verify.prover.latex.items import WORDS

__all__ = ["ABSURD", "is_aim", "is_doubted", "is_ground", "is_hedged", "may_have_unit"]

ABSURD = re.compile(
    r"(?i)contradict|absurd|impossible(?! to)|contrary|nonsens|no such|disprove|this cannot"
    r"|^\W*(so|hence|thus|therefore)\s+(it\s+)?is not\b|(suppose|assume) (not|otherwise)"
    r"|\b(this|that|latter) is (\w+ly )?(false|wrong|not true|incorrect)|true or false|fallac"
    r"|(find|spot|where is) the (error|mistake|flaw)"
)
"""Words that show that a false comparison nearby may be the very point."""

_DENYING = r"false|wrong|untrue|mistaken?|erroneous|incorrect|typo|mod|modulo|characteristic"
_HEDGE = re.compile(
    rf"(?i)\b(?<!as )({_DENYING}|iff|only if|equivalent\w*|suffic\w+|enough|solv\w+|need\w*|want"
    r"|requir\w+|whether|not(?! (hard|difficult))|cannot|never|fails?|either|would|until|unless"
    r"|ensur\w+|except|assumes|it were)\b|\?|^\W*or\b"
)
# These only bear on a formula that has symbols.
_PARTIAL = re.compile(
    r"(?i)\b(solution|(?<!on the )(?<!on this )event|constraints?|subject to|for some"
    r"|there (is|are|exists?))\b"
)
# Before a comparison of numbers, these make it a guess, a quotation, an estimate or a ranking.
_REPORTED = re.compile(
    r"(?i)\b(might|could|guess\w*|hope\w*|wish\w*|naive\w*|tempt\w+|pretend\w*|imagine|believ\w+"
    r"|otherwise|w(as|ere)|sa(ys|id)|writes|wrote|claim(ed|s)|prints|outputs|returns|roughly"
    r"|approximately|floating|base \d+|rank\w*|order(ing|ed)|prefer\w*|priorit\w+|scores?)\b"
)
_TAKEN_BACK = re.compile(
    rf"(?i)\b({_DENYING}|significant (figures|digits)|decimal places|the nearest)\b"
    r"|^\W*((which|that|but|this|it|\w+ly) )*(fails|does not|cannot|is (\w+ly )?not|would|never"
    r"|or|iff|if|only if|is equivalent|unless|up to|to within|roughly|approximately|working)\b"
)
_UPHELD = re.compile(r"(?i)\W*(which|and this) (\w+ly )?(holds|is (\w+ly )?(true|clear|obvious))\b")
_GROUND = re.compile(r"(?i)\b(since|because|using|due to|the fact that)\s*$")
_AFRESH = re.compile(r"(?is).*(?:\b(?:since|because|using|but|however)\b|;)")
_SETTING = re.compile(
    r"(?i)\W*(in|on|over|under|working)\b(?! (particular|fact|total|addition|turn|short|summary"
    r"|other words|the other hand|(\w+ ){1,2}(case|step|line|\w*equality|proof)))"
)
_NAMED = re.compile(r"(?i)\b(inequality|identity|equation|fact|bound|estimate)( that)?\s*$")
# The words that can follow a formula without being the unit of its last number.
_GRAMMAR = re.compile(
    r"(?i)\s*($|[^\w\s]|(and|but|while|whereas|so|then|hence|thus|now|here|below|above|again|twice"
    r"|we|one|it|there|this|these|the|an?|which|that|where|when|since|because|as|by|from|to|for|in"
    r"|on|with|is|are|can|holds?|gives?|yields?|impl(y|ies)|shows?|follows?|proves?|\w+ly)\b)"
)
_AIM = re.compile(
    r"(?i)\b(we (now |first |next )?claim|we (will|shall|now|first|next) (\w+ )?(show|prove)"
    r"|(goal|aim|remains) (is )?to)\b"
)


def is_hedged(sentence: Sentence) -> bool:
    """Whether the sentence may not assert its formulas for all values of their symbols."""
    return any(_HEDGE.search(words) or _PARTIAL.search(words) for words in sentence.words)


def is_doubted(sentence: Sentence, position: int) -> bool:
    """Whether the words that govern a comparison of numbers may not assert it as it stands."""
    mention, after = sentence.mentions[position], sentence.words[position + 1]
    if _UPHELD.match(after):
        return False
    before = _AFRESH.sub("", " ".join(sentence.words[: position + 1])[-300:], count=1)
    remarks = [item.close for item in mention.formula if item.text == WORDS]
    is_equation = any(sign.text in ("=", r"\ne") for sign in mention.chain.signs)
    return bool(
        any(map(_HEDGE.search, (before, *remarks)))
        or _REPORTED.search(before)
        or _TAKEN_BACK.search(after)
        or "?" in sentence.words[-1]
        or any(item.text in (r"\implies", r"\iff") for item in mention.formula)
        or (is_equation and any(map(_SETTING.match, (sentence.words[0], after))))
    )


def is_ground(sentence: Sentence, position: int) -> bool:
    """Whether a formula is given as a reason, and so is asserted even on the way to nonsense."""
    return _GROUND.search(sentence.words[position][-30:]) is not None


def may_have_unit(sentence: Sentence, position: int) -> bool:
    """Whether the word after a formula may be a unit, such as "km" or "percent"."""
    before, after = sentence.words[position : position + 2]
    begins_sentence = sentence.mentions[position].displayed and re.match(r"\s*[A-Z][a-z]", after)
    return not (begins_sentence or _GRAMMAR.match(after) or _NAMED.search(before[-30:]))


def is_aim(sentence: Sentence) -> bool:
    """Whether the sentence announces what the next ones are to show, and so cannot serve them."""
    return any(map(_AIM.search, sentence.words))
