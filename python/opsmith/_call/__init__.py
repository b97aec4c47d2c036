"""Arrays of every kind, and calls of the library on them. Nothing here imports torch."""
