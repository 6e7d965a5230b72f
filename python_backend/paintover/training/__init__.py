"""The style trainer, its objectives, and distilling."""
