"""Draws a level file, as its blockout or in its own materials."""
