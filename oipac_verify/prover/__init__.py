"""The untrusted side of proofs: claims in, verdicts and their evidence out."""
