"""Stable Diffusion with a ControlNet, painting over the reprojected history."""
