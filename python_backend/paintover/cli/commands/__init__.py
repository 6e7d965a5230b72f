"""The commands, a file for each subject. Add one to a file's `app`, and list a new file in main.py.

A command imports its work inside its function, so that `--help` is quick.
"""
