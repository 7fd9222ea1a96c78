"""The running service: its Ray actors and its HTTP port."""
