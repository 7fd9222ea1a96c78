"""Loading, saving, importing and reconciling objects."""
