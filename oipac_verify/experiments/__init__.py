"""Simulations on distributions whose risks are known exactly."""
