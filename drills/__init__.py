"""Exercises that are too long for the test suite. They are not part of the wheel."""
