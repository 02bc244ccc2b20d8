"""What the claims of a file state, and how they link. Prover and verifier must agree on this."""
