"""Scores of a model through the public pipeline. Each module gives named figures for one corpus."""
