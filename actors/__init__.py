"""The actors. Their logic is plain classes; `shells` puts them on Ray."""
