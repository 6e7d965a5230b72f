"""Turns a LoRA of version 1, whose look was inside the weights, into materials, light and figures."""

BASE_HASH = "9f6f8cda4990f7b71ed1f2b0119ba4c97503fbd3360f1ff28baef4e25d83cdc0"
"""What such a LoRA, and a checkpoint of its training, records of its base."""
