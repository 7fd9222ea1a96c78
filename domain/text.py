"""The check of text that a person supplies."""

from domain.errors import RefusedError

MAX_REASON_CHARS = 1000


def checked_text(text: str | None, name: str, max_chars: int = MAX_REASON_CHARS) -> str:
    """The text, stripped. A refusal never repeats it."""
    text = (text or "").strip()
    if not text:
        raise RefusedError(f"{name} is needed")
    if len(text) > max_chars:
        raise RefusedError(f"{name} may have at most {max_chars:,} characters, not {len(text):,}")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        raise RefusedError(f"{name} must be valid Unicode text without NUL")
    return text
