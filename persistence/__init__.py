"""All SQL, a module per table, and the migrations."""
