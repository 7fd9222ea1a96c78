"""A property object: what is said about it, and the one rule that derives its state."""
