"""Measures how well a video kept its entities, and how near its paint is to the target."""
