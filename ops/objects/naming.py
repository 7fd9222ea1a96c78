"""An object in the words that a buyer or a support person would use."""

from domain.objects.kind import Kind
from persistence.views.object_views import ObjectView

NOUNS: dict[str, str] = {
    Kind.FLAT: "Flat",
    Kind.COMMERCIAL: "Commercial unit",
    Kind.PARKING: "Parking space",
    Kind.STORAGE: "Storage room",
}


def labelled(label: str, noun: str) -> str:
    """A name is shown as given, and only a bare number is told what it numbers."""
    return f"{noun} {label}" if label.isdecimal() else label


def full_name(flat: ObjectView) -> str:
    """Such as "flat 142 (Северный парк, building 2)"."""
    place = (
        flat.project_name,
        labelled(flat.building or "", "building"),
        labelled(flat.section or "", "section"),
    )
    name = f"{NOUNS[flat.kind].lower()} {flat.number or flat.property_object_id}"
    return f"{name} ({', '.join(filter(None, place))})" if any(place) else name
