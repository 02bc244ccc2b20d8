"""Risk bounds and sample sizes, in exact rationals and Arb balls, rounded in the safe direction."""
