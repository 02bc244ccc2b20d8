"""Reading LaTeX formulas as terms. Nothing here is trusted: what was read is always shown.

Text becomes `tokens`, the author's `macros` are expanded, the result is nested into `items`, split
into `chains`, and each side of a chain goes to the `reader`.
"""

import re

__all__ = ["is_latex"]


def is_latex(text: str) -> bool:
    """Whether a formula has a sign that only LaTeX uses. Asking this does not load the reader."""
    return re.search(r"[\\$]|[\^_]\{", text) is not None
