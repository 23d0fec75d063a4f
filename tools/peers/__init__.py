"""Scripts that run the peers, in a Python of their own."""
