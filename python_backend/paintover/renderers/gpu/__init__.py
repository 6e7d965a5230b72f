"""The GPU fast path. Each part of it is checked against the plain path before it is used."""
