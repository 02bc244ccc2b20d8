"""Explanations: one model of blocks, filled in for each kind, and shown as a page or as text."""
