"""Reaching Postgres, and the helpers that any statement may need."""
