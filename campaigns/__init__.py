"""Long, seeded searches for wrong verdicts. Each runs as ``python -m campaigns.NAME``."""
