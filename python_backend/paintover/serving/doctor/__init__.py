"""The checks that `paintover doctor` prints."""
