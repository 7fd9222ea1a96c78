"""Drills that break a running service on a throwaway stack, and then check its results."""
