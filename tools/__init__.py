"""Measurements, and the recipes for shipped weights. Not part of the package."""
