"""Changing and describing objects from outside the consumer: edits, imports and reports."""
