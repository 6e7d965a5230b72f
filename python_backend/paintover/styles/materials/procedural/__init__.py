"""The shared generators from which the library is built. Every field is one periodic tile."""
