"""One module for each kind of certificate; `campaigns.certificates.Kind` says what it holds."""
