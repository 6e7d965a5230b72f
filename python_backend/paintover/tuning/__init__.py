"""`paintover train`: one trainer that fits a LoRA to clips, for every renderer."""
