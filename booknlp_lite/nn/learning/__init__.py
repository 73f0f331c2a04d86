"""Training the network. None of this imports spaCy or pandas, so it runs on a bare GPU machine."""
