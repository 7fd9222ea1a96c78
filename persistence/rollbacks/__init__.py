"""What tells a restored or copied database from the original, and the state of its repair."""
