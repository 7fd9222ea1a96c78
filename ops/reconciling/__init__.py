"""Comparing the board with the CRM's export, and repairing it."""
