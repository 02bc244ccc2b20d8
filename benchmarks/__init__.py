"""Timings beside the alternatives; ``python -m benchmarks`` writes docs/performance.md."""
