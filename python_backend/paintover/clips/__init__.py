"""Frames on disk: video files and recordings."""
