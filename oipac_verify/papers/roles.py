"""What each formula does in its sentence, judged by the words around it."""

import re
from typing import Literal, NamedTuple, TypeAlias

from oipac_verify.papers.passages import Mention, Sentence
from oipac_verify.prover.latex import commands
from oipac_verify.prover.latex.chains import Link
from oipac_verify.prover.latex.items import Items, spell, split_at, walk
from oipac_verify.prover.latex.notation import stem

__all__ = [
    "ASSUMING",
    "Clause",
    "Role",
    "cited",
    "clauses",
    "defines",
    "is_aside",
    "is_head",
    "refers_back",
]

Role: TypeAlias = Literal["claim", "reason", "let", "suppose", "if", "for"]
"""`let` and `for` bring in a symbol afresh, while `suppose` and `if` add to what is known of it.
`let` and `suppose` outlast their sentence. A `reason` is a claim that the sentence relies on."""
ASSUMING = ("let", "suppose", "if", "for")

# Of two cues that begin at one word, the earlier in this table counts.
_CUES: tuple[tuple[Role, str], ...] = (
    ("claim", r"with (?:high )?probability|with equality|if and only if|iff|given that there"),
    ("let", r"(?:defined|given) (?:as|by|to be)|denoted? by|let(?:ting)?|fix(?:ing)?"),
    ("let", r"defin(?:e|es|ing)|set(?:ting)?|writ(?:e|ing)|denot(?:e|es|ing)|choos(?:e|ing)"),
    ("let", r"choice|tak(?:e|ing)|pick(?:ing)?|put(?:ting)?|draw|consider|substituting|plugging"),
    ("let", r"replac(?:e|ing)(?=\s*$)"),
    ("suppose", r"suppos(?:e|ing)|assum(?:e|ing|ptions?)|case(?= ?\w{0,3} ?[:.(])"),
    ("suppose", r"relabel|renumber|reorder|rescale|normali[sz]e|remains to (?:treat|handle)"),
    ("if", r"if|when(?:ever)?|provided|(?:as|so) long as|as soon as|case|unless|conditions?"),
    ("if", r"the cases"),
    ("for", r"for|where|with|given|(?:such|so) that|s\.t\.|satisfy(?:ing)?"),
    ("for", r"there (?:is|are|exists?)|(?:every|each|all|any)(?=(?: \w+){0,2}\s*$)"),
    ("claim", r"then|hence|thus|so|therefore|finally|clearly|consequently|moreover|furthermore"),
    ("claim", r"but|ha(?:ve|s)|gets?|getting|obtain\w*|giv(?:es?|ing)|impl(?:y|ies|ying)"),
    ("claim", r"follows?|yield\w*|show\w*|prov(?:e|es|ed|ing)|holds?|see|not(?:e|ice|ing)"),
    ("claim", r"observe|conclude|deduce|find|becomes?|equivalent(?:ly)?|satisfies|means"),
    (
        "claim",
        r"recall\w*|indeed|claim|know|verify|check|same as|(?:is|attained|occurs) at(?=\s*$)",
    ),
    ("reason", r"since|because|us(?:e|es|ed|ing)|by|from|(?<!well )as(?! well)"),
    ("reason", r"appl(?:y|ied|ying)|combin\w+|due|inequality|identity|fact|bound"),
)
_CUE = re.compile("|".join(rf"\b({words})(?![\w-])" for _, words in _CUES), re.IGNORECASE)
_WEAK = ("have", "has", "satisfies", "inequality", "bound")
_BACKWARD = re.compile(
    r"(?i)\W*(here|indeed|this (is|follows|uses)|((in|for) )?the \w+ (two )?(step|line|\w*equalit))"
)
_DESCRIBING = (
    r"(?:strictly |non-? ?)?(?:positive|negative)|fixed|arbitrary|universal|absolute|random"
    r"|symmetric"
    r"|(?:semi-?)?definite|integers?|naturals?(?! param)|reals?|numbers?|constants?|scalars?"
    r"|parameters?"
    r"|matri(?:x|ces)|vectors?|subsets?|operators?|graphs?|complex|(?:an?|the|any|finite) set"
    r"(?! size)"
)
_BEFORE = re.compile(rf"(?i)(?<!\bor )(?<!non-)\b((?:(?:{_DESCRIBING})\s+)+)$")
_AFTER = re.compile(
    r"(?i)\s*(?:be|is|are|denotes?)\s+(?:(?:an?|any|the|two|three|some|both|all)\s+)??"
    rf"((?:(?:{_DESCRIBING})\b\s*)++)(?!multiple|distance|combination|power|or\b)"
)
_OBJECTS = re.compile(
    r"(?i)\s*(?:be|is|are|denotes?)\s+(?:(?!(?:of|in|for|and|that|with|by|to|on)\b)[\w$-]+\s+){0,5}?"
    r"(matri(?:x|ces)|vectors?|(?:sub)?sets?(?! to)|operators?|quaternions?|tensors?"
    r"|gaussian integers?|elements? of an? (?:\w+ )?(?:group|ring|algebra))\b"
    r"(?! (?:size|dimension|norm|length))"
)
# Words before and after a condition or a definition, with which it need not hold.
_DENIED_BEFORE = re.compile(
    r"(?i)\b(unless|except|only (if|when)|(can)?not|never|without(?! loss)|drop\w*|n?or|neither"
    r"|false|no longer|instead of|rather than)\b[\w ]{0,25}$"
)
_DENIED_AFTER = re.compile(r"(?i)\W*(or|fails|does not|is (false|violated)|for some)\b")
_FALSE_THAT = re.compile(r"(?i)\b(false|not true|not the case) that\s*$")
# Words after a condition, or anywhere in its sentence, with which it may hold only in part.
_QUALIFIED = re.compile(
    r"(?i)\s*\(?\s*(on|at|near|outside|up to|mod|modulo|eventually|infinitely|approximately|was"
    r"|with (high |positive )?probability(?! (one|1))|in (distribution|law|expectation|mean)"
    r"|for (most|almost|all but|infinitely|(the \w+|these|those) (indices|values|points|terms)))\b"
)
_ONE_OF = re.compile(r"(?i)\b(one of|either)\s*$")
_SET_ASIDE = re.compile(r"(?i)\b(trivial|the cases|resp|set of all|starting|initially)\b")
# The words before a relation that only describes what is counted or what may happen.
_DESCRIBES = re.compile(
    r"(?i)\b(be|denotes?) (the|an?) (\w+ )?(event|probability|(number|fraction|set) of [^,;]*"
    r"\b(with|that|which|where|satisfying))( that| where| in which)?(\$|\s|and\b)*$"
)
_MORE_VALUES = re.compile(r"[\s,]*(and|to|through)?\s*")
_BY_CASES = re.compile(r"(?i)\W*(iff?|when|with probability|w\.p)\b")
_AIM = re.compile(r"(?i)\b(prov|show|establish|obtain|get|giv|yield|impl)\w*( \w+)?[ (]+\([\w.]+\)")
_ASIDE = re.compile(
    r"(?i)\b(for (example|instance)|e\.g\.|(special|base) case|experiments?|in particular"
    r"|simulations?|figure|initiali[sz])"
)
_TRYING = re.compile(r"(?i)\W*(\w+\W+){0,2}(sett|tak|choos|pick|putt|lett|substitut|plugg)ing\b")
_AND = re.compile(r"\s*(,|,?\s*and)\s*")


class Clause(NamedTuple):
    """A formula with its role, and the words such as "positive integer" that describe it.

    A `denied` condition or definition is negated, or is only one of several possibilities. A
    `doubtful` one may be so. A clause `renames` a symbol with "be" or "denote", and is `universal`
    if it is the whole of "for all i".
    """

    mention: Mention
    role: Role
    description: str
    denied: bool
    renames: bool
    universal: bool
    doubtful: bool = False


def is_aside(sentence: Sentence) -> bool:
    """Whether the sentence is about an example, so that what it sets holds nowhere else.

    So is one such as "Taking x = 1 shows that this is tight", which has no formula but the values.
    """
    links = [link for mention in sentence.mentions for link in mention.chain.links]
    tries = (
        links
        and _TRYING.match(sentence.words[0])
        and all(
            defines([link]) and not any(item.is_symbol for item in walk(link.right))
            for link in links
        )
    )
    return bool(sentence.aside or tries) or any(map(_ASIDE.search, sentence.words))


def refers_back(sentence: Sentence) -> bool:
    """Whether the sentence gives reasons for the one before, as "The last step uses ..." does."""
    return _BACKWARD.match(sentence.words[0]) is not None


def cited(sentence: Sentence) -> list[str]:
    """The labels of the equations that the sentence relies on, and not those that it aims at."""
    words = _AIM.sub("", " ".join(sentence.words))
    return re.findall(r"\(+ ?([\w.]+)\)", words)


def is_head(side: Items) -> bool:
    """Whether a side could be the name in a definition: a symbol, or one applied to symbols."""
    if len(side) == 2 and side[1].text == "(" and side[1].inner and not side[1].sup:
        parts = split_at(side[1].inner, ",", ";")
        return is_head(side[:1]) and all(len(part) == 1 and part[0].is_symbol for part in parts)
    return len(side) == 1 and side[0].is_symbol and stem(side[0]) == side[0]


def clauses(sentence: Sentence, *, assuming: bool = False) -> list[Clause]:
    """The formulas of a sentence. An `assuming` passage, such as a definition, has no claim."""
    found: list[Clause] = []
    role: Role = "claim"
    final = max((k for k, m in enumerate(sentence.mentions) if m.chain.signs), default=0)
    exists = claimed = False
    for k, (words, mention) in enumerate(zip(sentence.words, sentence.mentions, strict=False)):
        exists = exists or bool(re.search(r"(?i)\bthere (is|are|exist)", words))
        role = _role(words, mention, role, exists=exists, claimed=claimed, last=k >= final)
        if assuming and role not in ASSUMING:
            role = "let" if defines(mention.chain.links) else "suppose"
        claimed = claimed or (role not in ASSUMING and bool(mention.chain.signs))
        renames = re.match(r"\s*(be|denote)\b", sentence.words[k + 1]) is not None
        denied = _is_denied(sentence, k, role)
        universal = not mention.chain.signs and bool(
            re.search(r"(?i)\b(all|any|every|each)\s*$", words)
            and re.match(r"\s*($|[.,;:)]|and\b|we\b|then\b)", sentence.words[k + 1])
        )
        found.append(Clause(mention, role, _description(sentence, k), denied, renames, universal))
    return [c._replace(doubtful=_is_doubtful(sentence, k, found)) for k, c in enumerate(found)]


def _is_doubtful(sentence: Sentence, position: int, found: list[Clause]) -> bool:
    clause, words = found[position], sentence.words
    if clause.role not in ASSUMING or clause.denied or not clause.mention.chain.signs:
        return False
    if _QUALIFIED.match(words[position + 1]) or any(map(_ONE_OF.search, words[: position + 1])):
        return True
    if clause.role in ("if", "for") and any(map(_SET_ASIDE.search, words)):
        return True
    if _DESCRIBES.search(" ".join("$".join(words[: position + 1])[-200:].split())):
        return True
    # "For n = 1 and 2" gives n more than one value.
    for other in (c.mention.chain for c in found[position + 1 : position + 2]):
        is_value = not other.signs and any(item.is_number for item in other.sides[0][:1])
        if (
            is_value
            and defines(clause.mention.chain.links)
            and _MORE_VALUES.fullmatch(words[position + 1])
        ):
            return True
    texts = {item.text for item in clause.mention.formula}
    if clause.role == "suppose" and texts & {r"\implies", r"\iff"}:
        return True
    if r"\vee" in texts and len(clause.mention.chain.signs) > 1:  # It may mean "or".
        return True
    # "For n = 1, and hence for all n" is a claim for all n.
    if any(
        c.universal and spell(c.mention.chain.sides[0]) in _lone_symbols(clause)
        for c in found[position + 1 : position + 2]
    ):
        return True
    # "For x < 1 and for x > 0" gives two ranges of one symbol, and not their common part.
    for k in (k for k in (position - 1, position + 1) if 0 <= k < len(found)):
        links = (*found[k].mention.chain.links, *clause.mention.chain.links)
        is_apart = commands.ALSO.match(words[max(k, position)]) or all(x.is_interval for x in links)
        if (
            is_apart
            and found[k].role in ASSUMING
            and _lone_symbols(found[k]) & _lone_symbols(clause)
        ):
            return True
    return False


def _lone_symbols(clause: Clause) -> set[str]:
    links = clause.mention.chain.links
    return {spell(side) for k in links for side in (k.left, k.right) if is_head(side)}


def _is_denied(sentence: Sentence, position: int, role: Role) -> bool:
    before, after = sentence.words[position : position + 2]
    if role not in ASSUMING:
        return _FALSE_THAT.search(before) is not None
    if role in ("let", "suppose") and defines(sentence.mentions[position].chain.links):
        later = " ".join(sentence.words[position + 1 :])
        is_open = _BY_CASES.match(after) or re.search(r"\botherwise\b|^\W*or\b", later)
    else:
        is_open = _DENIED_AFTER.match(after)
    return bool(is_open or _DENIED_BEFORE.search(before[-60:]))


def defines(links: list[Link]) -> bool:
    """Whether a chain begins by equating a name with something."""
    return bool(links) and links[0].sign.text in ("=", ":=") and is_head(links[0].left)


def _is_simple(links: list[Link]) -> bool:
    """Whether each relation bounds a lone symbol, as conditions nearly always do."""
    return all(_bounds(k.left, k.right) or _bounds(k.right, k.left) for k in links)


def _bounds(side: Items, other: Items) -> bool:
    name = spell(side[:1])
    return is_head(side) and all(spell([stem(item)]) != name for item in walk(other))


def _is_linear(links: list[Link]) -> bool:
    """Whether the relations have no power, bracket or fraction, like ``a + b = 1``."""
    items = (item for link in links for item in (*link.left, *link.right))
    return not any(item.sup or item.inner or item.text in (r"\frac", r"\sqrt") for item in items)


def _opens_display(mention: Mention) -> bool:
    opening = next((item for item in mention.formula if item.text not in commands.GAPS), None)
    return mention.displayed and any(item is opening for item in mention.chain.sides[0])


def _last_cue(words: str) -> re.Match[str] | None:
    """The last cue, except that "suppose we have" is a supposition."""
    cues = list(_CUE.finditer(words))
    while cues[1:] and cues[-1][0].lower() in _WEAK:
        lead = words[cues[-2].start() : cues[-1].start()]
        if not re.fullmatch(r"(?i)(if|suppose|assume)\b[\w ]{0,12}", lead):
            break
        cues.pop()
    return cues[-1] if cues else None


def _role(
    words: str, mention: Mention, previous: Role, *, exists: bool, claimed: bool, last: bool
) -> Role:
    """The role that the last cue gives, unless the formula cannot be what that cue speaks of.

    `exists` says that the sentence asserts that something exists, `claimed` that it has made a
    claim already, and `last` that it has no later relation.
    """
    links, found = mention.chain.links, _last_cue(words)
    cue, tail = (found[0].lower(), words[found.end() :]) if found else ("", words)
    role = _CUES[(found.lastindex or 1) - 1][0] if found else previous
    if not links:
        return role
    defining, simple, opens = defines(links), _is_simple(links), _opens_display(mention)
    if role in ("let", "for") and not any(item.is_symbol for item in walk(mention.formula)):
        return "claim"  # It has no symbol to bring in.
    if role not in ASSUMING:
        # In a display, "f(x) > 0, x > 1" ends with its condition.
        short = all(len(k.left) + len(k.right) < 7 for k in links) and len(links[-1].left) == 1
        if mention.displayed and not opens and words.strip() == "," and simple and short:
            return "let" if defining else "for"
        return role

    # A condition is seldom a display of its own, or more than a bound on a symbol.
    weighty = opens or not simple
    # A comma after the cue most often ends its clause, as in "If n is large, x > 1".
    parted = re.search(r"[,;](?!\s*and\b)", tail) is not None
    # A sentence whose formulas are all conditions would assert nothing.
    only = last and not claimed and not (cue == "for" and previous == "let")
    distance = len(tail.split())
    if re.match(r"(such|so) that|s\.t|satisfy", cue) or (not cue and role == "for"):
        if exists and weighty:
            return "claim"
        if cue and previous in ASSUMING and not parted:
            return previous
    if role == "let":
        if opens:
            sets = (defining and not parted) or (simple and cue == "fix" and not distance)
        else:
            sets = defining or simple or (not parted and distance < 4)
        return role if sets else "claim"
    if role == "suppose":
        return "claim" if parted and (weighty or only) and not _AND.fullmatch(words) else role
    if (parted and (cue or weighty or only)) or (distance > 4 and weighty):
        return "claim"
    if not cue and (opens or (defining and links[0].left[1:])):
        return "claim"
    if cue in ("", "for", "all", "any", "each", "every") and not simple:
        is_apart = mention.displayed and not words.strip()
        goes_on = (claimed or is_apart) and not cue and not _is_linear(links)
        return "claim" if only or goes_on else role
    if cue in ("where", "with") and not simple:
        return "reason"
    constant = all(item.is_number for item in links[0].right)
    return "let" if defining and (cue == "where" or (cue == "with" and not constant)) else role


def _description(sentence: Sentence, position: int) -> str:
    """The words before a list of symbols, and those that follow it after "be" or "is"."""
    words, is_bare = sentence.words, [not mention.chain.signs for mention in sentence.mentions]
    if sentence.mentions[position].displayed and not is_bare[position]:
        return ""
    first = last = position
    while first and is_bare[first - 1] and _AND.fullmatch(words[first]):
        first -= 1
    while last + 1 < len(is_bare) and is_bare[last] and _AND.fullmatch(words[last + 1]):
        last += 1
    before = _BEFORE.search(words[first][-60:])
    after = _OBJECTS.match("$".join(words[last + 1 : last + 4])) or _AFTER.match(words[last + 1])
    if before or after:
        return " ".join(found[1].lower() for found in (before, after) if found)
    is_any = is_bare[position] and re.search(
        r"(?i)\bfor (all|any|every|general|other|smaller|larger)\s*$", words[first]
    )
    counts = re.fullmatch("[i-nsKNT]", spell(sentence.mentions[position].chain.sides[0]))
    return "real" if is_any and not counts else ""
