"""The untrusted side: makes orientations, models and their certificates."""
