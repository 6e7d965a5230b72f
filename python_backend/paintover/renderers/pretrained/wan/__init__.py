"""Wan 2.1: VACE offline and streaming, and the G-buffer variant."""
