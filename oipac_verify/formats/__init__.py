"""Reading and writing: certificates, claim files and tables."""
