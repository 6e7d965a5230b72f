"""Renderers. To add one, subclass `interface.Renderer` in a folder of its own here, and name it in `registry`."""
