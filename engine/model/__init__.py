"""Running a causal language model fast: weights, kernels and a cache shared by a search."""
