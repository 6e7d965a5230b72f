"""Few-step students of many-step teachers, on the LoRA trainer."""
