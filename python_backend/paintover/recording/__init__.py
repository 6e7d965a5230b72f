"""Directs an engine, and stores what it captures."""
