"""The shader that reprojects scenery, and the backends that run it."""
