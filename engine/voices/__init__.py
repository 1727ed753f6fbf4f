"""Trained voices: their folders, how one is made, and how the engine serves them."""
