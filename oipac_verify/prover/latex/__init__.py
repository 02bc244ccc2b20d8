"""Reading LaTeX formulas as terms. Nothing here is trusted: what was read is always shown.

Text becomes `tokens`, the author's `macros` are expanded, the result is nested into `items`, split
into `chains`, and each side of a chain goes to the `reader`.
"""
