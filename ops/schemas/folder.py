"""A folder of released schemas, one file per topic, compared with what the types say now."""

import json
from collections.abc import Mapping
from pathlib import Path

from infra.errors import UserError
from ops.schemas.compatibility import Schema, breaking_changes

_SUFFIX = ".schema.json"


def outdated(folder: Path, current: Mapping[str, Schema]) -> list[str]:
    """The topics whose file is missing or behind. Raises `UserError` on a breaking change."""
    released = {path.name.removesuffix(_SUFFIX): _read(path) for path in folder.glob(f"*{_SUFFIX}")}
    breaks = [f"{topic}: the contract is gone" for topic in released if topic not in current]
    for topic in released.keys() & current.keys():
        breaks += [f"{topic}: {each}" for each in breaking_changes(released[topic], current[topic])]
    if breaks:
        advice = "Undo these breaking changes, or make them on a new version of the topic."
        raise UserError("\n".join([*sorted(breaks), advice]))
    return [topic for topic, schema in current.items() if released.get(topic) != schema]


def write(folder: Path, current: Mapping[str, Schema]) -> list[str]:
    """Bring the files up to date, unless that would record a breaking change."""
    topics = outdated(folder, current)
    folder.mkdir(parents=True, exist_ok=True)
    for topic in topics:
        text = json.dumps(current[topic], indent=2) + "\n"
        (folder / f"{topic}{_SUFFIX}").write_text(text, encoding="utf-8")
    return topics


def _read(path: Path) -> Schema:
    try:
        schema = json.loads(path.read_bytes())
    except ValueError:
        schema = None
    if not isinstance(schema, dict):
        raise UserError(f"{path} is not a JSON Schema. Restore the released file.")
    return schema
