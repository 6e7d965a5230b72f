"""Writes shared_schema."""
