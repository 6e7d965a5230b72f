"""Live mode: replies made from remembered paint, and the memory of the world."""
