"""Checking, changing and exporting the ledgers of constants."""
