"""What the renderers that are built on diffusers share."""
