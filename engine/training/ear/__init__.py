"""Training the small models that hear English."""
