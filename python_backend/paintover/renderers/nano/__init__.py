"""The small flow-matching renderer whose weights ship in the package."""
