"""Messages are written with the command's flags, and reworded for a Python caller."""

import re

__all__ = ["for_python"]

# Quoted text is the user's own, so the first two alternatives pass over it.
_FLAG = re.compile(r"""(?<!\w)'[^']*'|(?<!\w)"[^"]*"|(?<![^\s(])--([a-z][a-z0-9-]*)""")
_ARGUMENTS = {
    "class": "`hypotheses`",
    "header": "`header=True`",
    "no-header": "`header=False`",
    "cut": "`cuts`",
    **{
        name: f"TableFile's `{name}`"
        for name in ("separator", "decimal", "skip", "sheet", "categories")
    },
}


def for_python(message: str) -> str:
    """The message with the names of a function's arguments in place of flags.

    >>> print(for_python("the column '--x' is no number; leave it out with --ignore"))
    the column '--x' is no number; leave it out with `ignore`
    """
    return _FLAG.sub(_argument, message)


def _argument(found: re.Match[str]) -> str:
    flag = found[1]
    return found[0] if flag is None else _ARGUMENTS.get(flag, f"`{flag.replace('-', '_')}`")
