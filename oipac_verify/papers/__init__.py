"""Checking a paper's inequalities from its source. It is untrusted: it only makes claims.

`sources` gives the paper's tokens, `passages` its sentences, `roles` what each formula does there,
and `steps` each relation with its `context`. Then `screening` samples a step to see whether a
search is worth its time, `alarms` says whether a failure looks like a mistake, and `verdicts` asks
the prover.
"""
