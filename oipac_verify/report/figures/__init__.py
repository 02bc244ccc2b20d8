"""Pictures, plots and formulas that the kinds put among their blocks."""
