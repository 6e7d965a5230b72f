"""Measurements of live mode: `python -m paintover.benchmarks --help`."""
