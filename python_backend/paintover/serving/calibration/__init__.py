"""Checks an engine's capture of a known scene."""
