"""Finds entities in a picture, from its pixels alone."""
