"""What `paintover bench` measures against: diffusers' own pipelines, and full-size models with random weights."""
