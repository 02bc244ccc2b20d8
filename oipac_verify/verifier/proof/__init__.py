"""Claim files and proof certificates: names, links between claims, and replay by the kernel."""
