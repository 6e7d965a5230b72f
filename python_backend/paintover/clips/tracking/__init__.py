"""Boxes of entities in video: the detector interface, matching and tracking."""
