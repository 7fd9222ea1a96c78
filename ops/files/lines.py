"""What every file that a person hands us shares: a size limit, UTF-8, and faults told by line."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Raw

from infra.errors import UserError

MAX_FILE_BYTES = 256 * 1024 * 1024
MAX_FAULTS = 1000

_OBJECT = msgspec.json.Decoder(dict[str, Raw])


class FileFaults:
    """The faults of one file, and the columns or keys in it that mean nothing to us."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.ignored: set[str] = set()
        self._faults: list[str] = []

    def add(self, line: int, text: str, column: str | None = None) -> None:
        if len(self._faults) == MAX_FAULTS:
            self._faults.append(f"There are more than these {MAX_FAULTS} faults.")
            self.refuse_if_faulty()
        self._faults.append(f"line {line}{f', column {column}' if column else ''}: {text}")

    def refuse_if_faulty(self) -> None:
        if self._faults:
            advice = f"Nothing was changed. Correct {self.path} and run the command again."
            raise UserError("\n".join([*self._faults, advice]))


def read_lines(path: Path) -> list[str]:
    """The lines with their endings. Only CR and LF end one, unlike in `str.splitlines`."""
    # A pipe has no size, so the read is bounded too.
    with path.open("rb") as file:
        is_huge = path.stat().st_size > MAX_FILE_BYTES
        data = b"" if is_huge else file.read(MAX_FILE_BYTES + 1)
    if is_huge or len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path} is over {MAX_FILE_BYTES // 2**20} MiB. Split it into parts.")
    lines: list[str] = []
    try:
        for line in data.splitlines(keepends=True):
            # On any line, because files that were joined together keep their marks.
            lines.append(line.removeprefix(BOM_UTF8).decode())
    except UnicodeDecodeError:
        raise UserError(
            f"Line {len(lines) + 1} of {path} is not UTF-8 text. Save the file as UTF-8; "
            'in a spreadsheet, choose Save As and "CSV UTF-8".'
        ) from None
    return lines


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """Equal for `ProjectId`, `project_id` and ` Project ID `."""
    return "".join(filter(str.isalnum, name)).casefold()


def place_names(
    given: Sequence[str], known: Collection[str], line: int, faults: FileFaults
) -> dict[str, int]:
    """Where each known name stands among the given columns or keys."""
    spellings = {folded(name): name for name in known}
    places: dict[str, int] = {}
    for place, spelled in enumerate(given):
        name = spellings.get(folded(spelled))
        if name in places:
            faults.add(line, f"{name} is named twice")
        elif name:
            places[name] = place
        elif spelled.strip():
            faults.ignored.add(spelled.strip())
    return places


def json_lines(
    lines: Sequence[str], keys: Collection[str], faults: FileFaults
) -> Iterator[tuple[int, dict[str, Raw]]]:
    """Each line's number and its known keys. Values stay unparsed, so no fault repeats one."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = _OBJECT.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            faults.add(number, f"expected one whole JSON object on the line ({error})")
        else:
            places, values = place_names(list(fields), keys, number, faults), [*fields.values()]
            yield number, {key: values[place] for key, place in places.items()}
