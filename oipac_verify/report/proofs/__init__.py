"""Proofs written out for a reader. The kernel has checked them, and none of this is trusted."""
