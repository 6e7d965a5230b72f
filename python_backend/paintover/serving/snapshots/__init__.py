"""Snapshots and review sheets."""
