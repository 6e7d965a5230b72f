"""Per-pixel programs that are written once, as torch code, and run by torch or compiled to SIMD."""
