"""What a property object is."""

from enum import StrEnum


class Kind(StrEnum):
    FLAT = "Flat"
    COMMERCIAL = "Commercial"
    PARKING = "Parking"
    STORAGE = "Storage"
