"""Renderers, the styles that steer them, and the stream that feeds them chunks."""
