"""Hearing a text as a listener does, in any language: scheme, rhyme families, meter."""
