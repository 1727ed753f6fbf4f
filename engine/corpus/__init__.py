"""Lyrics as people keep them: reading, cleaning and describing them. No torch."""
