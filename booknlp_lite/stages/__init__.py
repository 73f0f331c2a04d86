"""The steps from a text to its annotations. Each declares what it requires and provides."""
