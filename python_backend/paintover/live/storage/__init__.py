"""World memory on disk."""
