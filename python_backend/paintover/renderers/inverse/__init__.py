"""Inverse rendering: depth, normals, classes and materials from colour video."""
