"""Snapshots, review sheets, and the styles that are edited on the page."""
