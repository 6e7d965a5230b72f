"""Painted keyframes and their reprojection."""
