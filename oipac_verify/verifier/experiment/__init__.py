"""Simulations: what a trial is, the figures drawn from trials, and their replay."""
