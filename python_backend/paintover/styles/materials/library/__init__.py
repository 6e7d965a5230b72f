"""The generated materials, a module for each family. `catalog.py` lists them."""
