"""The recipes for the shipped weights."""
