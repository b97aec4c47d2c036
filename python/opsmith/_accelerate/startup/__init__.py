"""What a Python process runs at its start, to be accelerated."""
