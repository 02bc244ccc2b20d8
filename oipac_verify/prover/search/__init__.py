"""The untrusted search for proofs and counterexamples. Only the kernel turns them into verdicts."""

from oipac_verify.prover.search.inquiry import inquire, search

__all__ = ["inquire", "search"]
