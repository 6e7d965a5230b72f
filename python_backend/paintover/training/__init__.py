"""The recipe that makes the shipped `nano` weights."""
