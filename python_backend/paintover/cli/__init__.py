"""The `paintover` command."""
