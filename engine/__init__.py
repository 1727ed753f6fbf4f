"""Sound and words: everything that writes, hears or judges a verse."""
