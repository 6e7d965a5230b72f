"""Measurements of picture quality and speed."""
