"""Checks a stored clip against itself and against its schedule."""
