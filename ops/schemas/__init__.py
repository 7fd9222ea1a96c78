"""JSON Schemas of the events, and what counts as breaking one."""
