"""The actor of one property object, how it is stored, and what it measures."""
