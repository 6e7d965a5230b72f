"""Scenario files, and their compilation into the state of every frame."""
