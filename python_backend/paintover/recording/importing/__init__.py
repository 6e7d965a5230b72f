"""`paintover import`: training pairs from footage that has no engine behind it."""
