"""Rules that cut a text into tokens, paragraphs, chapters, quotes and sentences."""
