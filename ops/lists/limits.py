"""How wide a list may be. Each limit is far above real lists, and is checked while reading."""

MAX_COLUMNS = 1000
"""Of a table, or the keys of a JSON file. Empty cells at the end of a row do not count."""
MAX_ROW_CHARS = 1_000_000
MAX_HEADING_CHARS = 200
"""A longer heading is cut to this."""
MAX_REQUEST_ROWS = 200_000
MAX_REQUEST_VALUES = 1_000_000

TOO_WIDE = (
    f"the row is too wide: it may have {MAX_COLUMNS:,} columns or keys, "
    f"and {MAX_ROW_CHARS:,} characters"
)
