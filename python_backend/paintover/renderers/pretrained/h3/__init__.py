"""MiniMax-H3 ref2va with the AnyGameRenderer LoRA."""
