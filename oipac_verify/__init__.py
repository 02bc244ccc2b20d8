"""Certificates for "An Optimal Agnostic PAC Algorithm", and an independent verifier.

The exports are listed in __init__.pyi. Each is imported on first use, so that verifying never
loads the learner.
"""

import os
import sys

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_polars_is_lost = False
"""A fork has none of its parent's threads, so a Polars that the parent started waits forever.

This is noted here because the table reader, which acts on it, may be imported only after the fork.
"""


def _after_fork() -> None:
    global _polars_is_lost
    _polars_is_lost = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
