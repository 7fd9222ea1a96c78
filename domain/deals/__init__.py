"""Deals and their documents: contracts, state machines and texts."""
