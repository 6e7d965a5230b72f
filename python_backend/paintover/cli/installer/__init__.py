"""Installs the engine plugins."""
