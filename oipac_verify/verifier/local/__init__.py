"""The verdict on one labeling of a long table."""
