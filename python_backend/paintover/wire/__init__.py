"""The protocol: messages, their binary parts, and the Python client."""
