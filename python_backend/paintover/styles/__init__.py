"""Style files, and edits to them."""
