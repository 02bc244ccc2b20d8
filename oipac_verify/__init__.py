"""Certificates for "An Optimal Agnostic PAC Algorithm", and an independent verifier.

The exports are listed in __init__.pyi. Each is imported on first use, so that verifying never
loads the learner.
"""

import lazy_loader

# This module takes note of forks, which may come before anything else of ours is imported.
from oipac_verify.runtime import settings as _settings  # noqa: F401

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
