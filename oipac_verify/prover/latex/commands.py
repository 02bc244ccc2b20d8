"""What LaTeX's standard commands mean for the reading of a formula."""

import re

from oipac_verify.kernel.terms import Relation


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _meaning(text: str, names: str) -> dict[str, str]:
    return dict.fromkeys(_commands(names), text)


SYNONYMS = {
    **_meaning(r"\le", "leq leqslant leqq"),
    **_meaning(r"\ge", "geq geqslant geqq"),
    **_meaning(":=", "coloneqq coloneq triangleq defeq eqdef doteq"),
    **_meaning(r"\frac", "dfrac tfrac cfrac nicefrac sfrac"),
    **_meaning(r"\binom", "dbinom tbinom"),
    **_meaning(r"\dots", "ldots cdots dotsb dotsc dotsm dotso"),
    **_meaning(r"\text", "mbox hbox textrm textnormal textup textit textbf emph textsc textsf"),
    **_meaning(r"\mathbb", "mathbbm mathds Bbb"),
    **_meaning(r"\mathbf", "boldsymbol bm pmb vec"),
    **_meaning(r"\implies", "Rightarrow Longrightarrow therefore"),
    **_meaning(r"\iff", "Leftrightarrow Longleftrightarrow Leftarrow impliedby"),
    **_meaning(r"\to", "rightarrow longrightarrow"),
    **_meaning(r"\quad", "qquad hfill"),
    **_meaning(r"\\", "cr newline"),
    **{r"\neq": r"\ne", r"\lt": "<", r"\gt": ">", "<=": r"\le", ">=": r"\ge", r"\eqqcolon": "=:"},
    **{r"\widehat": r"\hat", r"\widetilde": r"\tilde", r"\overline": r"\bar", r"\ast": "*"},
    **{r"\star": "*", r"\vert": "|", r"\Vert": r"\|", "||": r"\|", r"\parallel": r"\|"},
    **{r"\lbrace": r"\{", r"\rbrace": r"\}", r"\lbrack": "[", r"\rbrack": "]", r"\colon": ":"},
    **{r"\stackrel": r"\overset", r"\intercal": r"\top", r"\div": "/", "...": r"\dots"},
}
LAYOUT = _commands(
    "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag "
    "allowbreak allowdisplaybreaks "
    "qedhere qed displaybreak relax protect par enspace thinspace medspace , ; : ! "
    "> mathop mathrel mathbin mathord mathopen mathclose boxed smash lefteqn mathclap "
    "shoveleft shoveright small footnotesize scriptsize normalsize strut mathstrut"
) | {"~", "\\ ", "$"}
DROPPED = _commands(
    "label tag hspace vspace phantom vphantom hphantom color textcolor intertext href url "
    "shortintertext footnote ref eqref cite style class"
)
"""Commands that are dropped with their first argument."""
GAPS = frozenset(("&", r"\\", r"\quad"))

ACCENTS = _commands("hat tilde bar check breve dot ddot underline")
FONTS = _commands("mathrm mathbf mathcal mathbb mathfrak mathscr")
UPRIGHT = _commands("mathrm operatorname mathsf mathit mathtt texttt")
SWITCHES = {
    **_meaning(r"\mathrm", "rm sf tt it sc normalfont"),
    **{r"\bf": r"\mathbf", r"\cal": r"\mathcal"},
}
INFIXES = {r"\over": r"\frac", r"\choose": r"\binom"}
ARGUMENTS = {r"\frac": 2, r"\binom": 2} | dict.fromkeys(
    (*ACCENTS, *FONTS, *UPRIGHT, r"\sqrt", r"\text"), 1
)
ALIGNMENTS = _words(
    "equation align flalign alignat gather multline eqnarray displaymath math aligned alignedat "
    "split gathered multlined dmath IEEEeqnarray empheq"
)

SIZES = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)")
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle"} | {
    rf"\l{name}": rf"\r{name}" for name in ("floor", "ceil", "vert", "Vert")
}
BARS = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}
SIDED = {(name[1], bar): name for name, bar in BARS.items()} | {
    ("l", "<"): r"\langle",
    ("r", ">"): r"\rangle",
}

LETTERS = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu "
    "xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta "
    "Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell hbar"
)
FUNCTIONS = {
    **{name: name[1:] for name in _commands("log exp sin cos tan sinh cosh tanh erf erfc")},
    **{rf"\arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tanh")},
    **{r"\ln": "log", r"\lg": "log"},
}
"""The functions of one number, with their names in a claim."""
EXTREMES = _commands("max min sup inf lim limsup liminf argmax argmin")
SUMS = _commands("sum prod int")
OTHER_FUNCTIONS = _commands("Pr det deg dim gcd arg cot sec csc coth ker")
NAMED = frozenset((*FUNCTIONS, *EXTREMES, *OTHER_FUNCTIONS))

RELATIONS: dict[str, Relation] = {
    r"\le": "<=",
    r"\ge": ">=",
    r"\ne": "!=",
    "<": "<",
    ">": ">",
    "=": "==",
}
DEFINING = frozenset((":=", "=:"))
VAGUE = _commands(
    "approx simeq lesssim gtrsim ll gg asymp preceq succeq prec succ questeq cong equiv "
    "not nleq ngeq nless ngtr nleqslant ngeqslant lneq gneq lessapprox gtrapprox lessgtr"
)
SET_SIGNS = _commands(
    "in notin subset subseteq supset supseteq sim to mapsto gets leftarrow propto"
)
SIGNS = frozenset((*RELATIONS, *DEFINING, *VAGUE, *SET_SIGNS))
TIMES = frozenset((r"\cdot", r"\times", "*"))
OPERATORS = frozenset(("+", "-", "/", ",", *TIMES, *SIGNS))
CONNECTIVES = {
    **{r"\forall": "for all", r"\exists": "there exists", r"\implies": "then"},
    **{r"\iff": "equivalently", ",": ",", ";": ",", ":": ",", ".": "."},
}
PROSE = _words(
    "and or if for where when with whenever then so otherwise else since as by hence thus iff "
    "implies provided"
)
REMARK = re.compile(
    r"(?i)((\bwith|\band|\bbut|^\W*) equality|\b(tight|sharp|attained|achieved|including|although"
    r"|(even|strict\w*) (for|if|when)))\b(?=[^,;]*$)"
)
"""Words after which a range is a remark on a claim, and no condition of it."""
ALSO = re.compile(r"(?i)\W*(as well as|and also|and (for|when|if))\b")
"""Words between two ranges that are separate cases."""
KNOWN = frozenset(
    (*LETTERS, *NAMED, *SUMS, *OPERATORS, *CONNECTIVES, *GAPS, *BRACKETS, *BRACKETS.values())
) | _commands("dots infty partial nabla cup cap circ pm mid vee wedge setminus top")

RUN = re.compile(
    r"\d*\.?\d+[eE][-+]?\d+(?![\w^(\\])|[1-9]\d{0,2}(?:\{,\}\d{3}|,0\d\d)+(?:\.\d+)?(?!\d)|\d*\.\d+|\d+"
    r"|:=|=:|<=|>=|\|\||\.\.\."
    r"|(?:(?:exp|log|ln|max|min|sup|sin|cos|Pr|KL|[A-Z][a-z]?[aeiou][a-z]+|[A-Z]{3,}(?=[(_])"
    r"|[a-z]{1,2}[aeiou][a-z]*(?=\()(?<=[a-z]{3})|[a-z]{2}(?<!ab)[a-z]{3,}|poly)(?![a-z]))"
)
"""Characters that are read together. A word is told from a product of letters by its shape."""
THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?!\d)")
"""One number, except inside brackets, where it may be a list."""
