"""The search for certificates of positivity, which docs/positivity.md describes."""
