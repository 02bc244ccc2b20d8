"""The checker of a simulation, which replays every trial."""
