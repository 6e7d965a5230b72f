"""The protocol: messages, the client and the listener."""
