"""The backend: sessions behind one ZeroMQ socket."""
