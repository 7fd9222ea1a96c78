"""Whether a new schema may keep its topic: only optional fields and enum values may be added."""

from collections.abc import Iterator
from typing import Any, TypeAlias

Schema: TypeAlias = dict[str, Any]

_PROSE = {"title", "description"}
# The values known today stand in `examples` where a reader must accept others too.
_VALUE_LISTS = {"enum", "examples"}


def breaking_changes(old: Schema, new: Schema, path: str = "$") -> Iterator[str]:
    for keyword in sorted((old.keys() | new.keys()) - _PROSE):
        before, after = old.get(keyword), new.get(keyword)
        if keyword == "properties":
            yield from _of_fields(before or {}, after or {}, path)
        elif keyword == "required":
            for name in sorted(set(before or ()) ^ set(after or ())):
                if name in new.get("properties", ()):
                    became = "optional" if name in (before or ()) else "required"
                    yield f"{path}.{name} became {became}"
        elif keyword in _VALUE_LISTS and before and after:
            yield from (f"{path} lost the value {value}" for value in before if value not in after)
        elif keyword == "items" and before and after:
            yield from breaking_changes(before, after, f"{path}[]")
        elif keyword == "anyOf" and before and after and len(before) == len(after):
            for pair in zip(sorted(before, key=_type), sorted(after, key=_type), strict=True):
                yield from breaking_changes(pair[0], pair[1], path)
        elif before != after:
            yield f"{path} changed its {'type' if keyword == 'anyOf' else keyword}"


def _of_fields(old: Schema, new: Schema, path: str) -> Iterator[str]:
    for name, field in old.items():
        if name in new:
            yield from breaking_changes(field, new[name], f"{path}.{name}")
        else:
            yield f"{path}.{name} was removed or renamed"


def _type(schema: Schema) -> str:
    return str(schema.get("type"))
