"""The checker of audits."""
