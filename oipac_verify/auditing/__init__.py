"""Audits of learners and models that others wrote. What they make, the verifier checks."""
