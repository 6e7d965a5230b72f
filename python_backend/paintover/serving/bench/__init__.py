"""`paintover bench`: a renderer timed against its plain path, in one run."""
