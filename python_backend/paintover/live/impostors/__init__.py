"""Entities' paint, cut out and drawn again where they are now."""
