"""Reading levels and models."""
