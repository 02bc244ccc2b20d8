"""The trusted proof kernel: terms, their meaning, and the few rules that prove claims.

Nothing is imported here, so that reading a claim does not load a solver.
"""
