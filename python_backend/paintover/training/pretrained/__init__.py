"""How the renderers that are built on diffusers learn a look."""
