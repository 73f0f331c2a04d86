"""Scanned volumes: from pages of OCR to running text.

furniture (running heads, page numbers) -> body (which pages are the story) -> mending -> assembly
"""
