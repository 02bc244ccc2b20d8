"""The ledgers of constants, as claim files."""
