"""Measurements of live mode: `python -m tools benchmark --help`."""
