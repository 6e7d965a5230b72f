"""Tiling PBR materials: read from pictures, or generated from the library."""
