"""Writing a verse: lexicon, model, search and voices."""
