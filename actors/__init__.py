"""The actors. Their logic is plain classes; `shell` puts them on Ray."""
