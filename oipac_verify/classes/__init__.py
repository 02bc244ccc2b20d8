"""Hypothesis classes, which are trusted.

The exports are listed in __init__.pyi. Each is imported on first use, so that the verdict on a
bare trace relies on no class.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
