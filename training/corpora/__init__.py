"""Loaders for the public corpora. `annotations/sources.md` says where to get each."""
