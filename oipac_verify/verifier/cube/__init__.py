"""The checks of a cube certificate. Read check.py first: it lists them in order."""
