"""Making the weights that the engine uses."""
