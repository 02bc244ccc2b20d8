"""A module for each kind, whose `sections(document, report)` explains what the verifier found."""
