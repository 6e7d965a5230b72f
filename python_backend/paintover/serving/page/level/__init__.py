"""`paintover open`: a level file as a live client that the page steers."""
