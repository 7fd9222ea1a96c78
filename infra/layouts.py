"""The layouts that the settings name: presets, and a user's own TOML file."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from domain.deals.enums import ENUMS
from domain.deals.events import DealStageChanged, DocumentStatusChanged
from domain.wire.contracts import Consumer
from domain.wire.layout import PIN, Layout
from infra.errors import UserError
from infra.settings import PREFIX, Settings

MAX_FILE_BYTES = 64 * 1024
SHADOW_SUFFIX = "-shadow"


def reading(consumer: Consumer, settings: Settings) -> Consumer:
    """The consumer as these settings run it: its layout, its topics, and a shadow's own group."""
    versions = {
        DealStageChanged.topic: min(settings.deal_stage_versions),
        DocumentStatusChanged.topic: min(settings.document_status_versions),
    }
    bound = consumer.in_layout(input_layout(settings)).at_versions(versions)
    if settings.shadow:
        bound.group = consumer.group.removesuffix(SHADOW_SUFFIX) + SHADOW_SUFFIX
    return bound


def input_layout(settings: Settings) -> Layout:
    return _named(settings.layout, "LAYOUT")


def output_layout(settings: Settings) -> Layout:
    layout = _named(settings.output_layout, "OUTPUT_LAYOUT")
    if layout.framing and layout.schema_id is None:
        raise UserError(f"{PREFIX}OUTPUT_LAYOUT: to write `framing`, the file needs `schema_id`.")
    return layout


def with_layouts_read(settings: Settings) -> Settings:
    """Settings that carry the layouts themselves: other nodes lack the files, which may change."""
    layouts = {"layout": input_layout(settings), "output_layout": output_layout(settings)}
    return settings.model_copy(
        update={name: msgspec.json.encode(layout).decode() for name, layout in layouts.items()}
    )


@cache
def presets() -> dict[str, Layout]:
    found = {
        file.name.removesuffix(".toml"): _parsed(file.read_bytes())
        for file in (files("infra") / "presets").iterdir()
    }
    return {"pin": PIN} | dict(sorted(found.items()))


def _named(name: str, variable: str) -> Layout:
    if name == "pin":
        return PIN
    try:
        if name.startswith("{"):
            return msgspec.json.decode(name, type=Layout)
        return presets().get(name.lower()) or _parsed(_read(Path(name)))
    except OSError as error:
        raise UserError(
            f"{PREFIX}{variable}: {name} is neither a preset ({', '.join(presets())}) "
            f"nor a file that can be read ({error.strerror})."
        ) from None
    except UnicodeError:
        raise UserError(f"{PREFIX}{variable}: {name} is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{PREFIX}{variable}: {name} is not TOML: {error}.") from None
    except (ValueError, RecursionError) as error:
        fault = str(error).replace("Object missing", "it lacks the").replace("Object ", "it ")
        fault = fault.replace("field `", "key `").replace("$.", "")
        raise UserError(f"{PREFIX}{variable}: {name} is not a layout: {fault}.") from None


def _read(path: Path) -> bytes:
    with path.expanduser().open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES // 1024} KiB")
    return data


def _parsed(data: bytes) -> Layout:
    table = tomllib.loads(data.decode("utf-8-sig"))
    for key in ("constants", "ignore"):
        if isinstance(table.get(key), dict):
            table[key] = dict(_dotted(table[key]))
    layout = msgspec.convert(table, Layout)
    known = {enum.__name__: [each.value for each in enum] for enum in ENUMS}
    for enum, numbers in layout.enums.items():
        if enum not in known:
            raise ValueError(f"`enums.{enum}` is none of {', '.join(known)}")
        if unknown := [name for name in numbers if name not in known[enum]]:
            raise ValueError(f"`enums.{enum}.{unknown[0]}` is none of {', '.join(known[enum])}")
        if len(set(numbers.values())) < len(numbers):
            raise ValueError(f"`enums.{enum}` gives one number to two names")
    return layout


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `value.type`, without quotes, as a table inside a table."""
    for key, item in table.items():
        if isinstance(item, dict):
            yield from _dotted(item, f"{prefix}{key}.")
        else:
            yield prefix + key, item
