"""Answers a live frame at once from old paint: scenery by reprojection, entities by their own transforms."""
