"""Turning blocks into terminal text and into pages."""
