"""SQL that compares and sorts names as a Russian reader would, whatever the database's locale."""

_CAPITALS = "АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ"


def folded(text: str) -> str:
    """In lower case, with ё as е. Under the C locale, `lower` leaves Cyrillic alone."""
    return f"translate(lower({text}), '{_CAPITALS}Ёё', '{_CAPITALS.lower()}ее')"


def naturally(text: str) -> str:
    """A sort key that pads every run of digits to one width, so that 2 comes before 10."""
    padded = rf"regexp_replace({folded(text)}, '[0-9]+', '000000000000\&', 'g')"
    # Most labels are plain numbers, and replacing costs many times more than matching.
    return rf"""
        case when {text} ~ '^[0-9]+$' and length({text}) <= 12 then lpad({text}, 12, '0')
        else regexp_replace({padded}, '0*([0-9]{{12}})', '\1', 'g') end collate "C"
    """
