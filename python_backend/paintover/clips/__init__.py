"""Recorded clips and video files."""
