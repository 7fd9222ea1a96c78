"""What every file that a person hands us shares: a size limit, text, and faults told by line."""

import io
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Raw

from infra.errors import UserError

MAX_FILE_BYTES = 256 * 1024 * 1024
MAX_FAULTS = 1000
MAX_WARNINGS = 20
STANDARD_INPUT = Path("-")

_ENCODINGS = ["utf_8", "utf_16", "cp1251"]
_OBJECT = msgspec.json.Decoder(dict[str, Raw])


class FaultyFileError(UserError):
    def __init__(self, faults: Sequence[str], name: str, advice: str, *, is_conflict: bool) -> None:
        ending = advice or f"Correct {name} and run the command again."
        super().__init__("\n".join([*faults, f"Nothing was changed. {ending}"]))
        self.faults = faults
        self.is_conflict = is_conflict
        """The file is well formed, and contradicts what is stored."""


class Fault(NamedTuple):
    unit: str
    line: int
    column: str | None
    text: str

    def __str__(self) -> str:
        column = f", column {self.column}" if self.column else ""
        return f"{self.unit} {self.line}{column}: {self.text}"


class FileFaults:
    """The faults of one file, its warnings, and the columns or keys that mean nothing to us."""

    def __init__(self, path: Path, *, is_partial: bool = False) -> None:
        """With `is_partial`, the caller deals with each fault, and none refuses the file."""
        self.name = name_of(path)
        self.unit = "line"
        """What the numbers count."""
        self.is_conflict = False
        self.ignored: set[str] = set()
        self.warnings: list[str] = []
        self.found: list[Fault] = []
        self._is_partial = is_partial
        self._lines_warned = 0

    def add(self, line: int, text: str, column: str | None = None) -> None:
        self.found.append(Fault(self.unit, line, column, text))
        if len(self.found) > MAX_FAULTS:
            self.refuse_if_faulty()

    def warn(self, line: int, text: str, column: str | None = None) -> None:
        self._lines_warned += 1
        if self._lines_warned <= MAX_WARNINGS:
            self.warnings.append(str(Fault(self.unit, line, column, text)))
        elif self._lines_warned == MAX_WARNINGS + 1:
            self.warnings.append(f"There are more than these {MAX_WARNINGS} warnings.")

    def refuse_if_faulty(self, advice: str = "") -> None:
        if self.found and not self._is_partial:
            told = [str(fault) for fault in sorted(self.found[:MAX_FAULTS], key=lambda f: f[:2])]
            if len(self.found) > MAX_FAULTS:
                told.append(f"There are more than these {MAX_FAULTS} faults.")
            raise FaultyFileError(told, self.name, advice, is_conflict=self.is_conflict)


def name_of(path: Path) -> str:
    return "the input" if path == STANDARD_INPUT else str(path)


def read_bytes(path: Path) -> bytes:
    is_input = path == STANDARD_INPUT
    # A pipe has no size, so the read is bounded too.
    with nullcontext(sys.stdin.buffer) if is_input else path.open("rb") as file:
        is_huge = not is_input and path.stat().st_size > MAX_FILE_BYTES
        data = b"" if is_huge else file.read(MAX_FILE_BYTES + 1)
    if is_huge or len(data) > MAX_FILE_BYTES:
        raise too_large(name_of(path))
    return data


def too_large(name: str) -> UserError:
    return UserError(f"{name} is over {MAX_FILE_BYTES // 2**20} MiB. Split it into parts.")


def read_lines(path: Path) -> list[str]:
    return lines_of(read_bytes(path), name_of(path), "utf-8", "Save the file as UTF-8.")


def encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Its scores take odd UTF-8, such as `₽²—`, for Windows-1251, so they are not used.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    return min((each.encoding for each in matches), key=_ENCODINGS.index, default="utf-8")


def lines_of(data: bytes, name: str, encoding: str, advice: str) -> list[str]:
    """The lines with their endings. Only CR and LF end one, unlike in `str.splitlines`."""
    try:
        text = data.decode(encoding)
    except LookupError:
        raise UserError(f"{encoding!r} is not the name of an encoding. {advice}") from None
    except UnicodeDecodeError as error:
        line = len(data[: error.end].splitlines())
        raise UserError(f"Line {line} of {name} is not {encoding.upper()} text. {advice}") from None
    # On any line, because files that were joined together keep their marks.
    return [line.removeprefix("\ufeff") for line in io.StringIO(text, newline="")]


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """Equal for `ProjectId`, `project_id` and ` Project ID `."""
    return "".join(filter(str.isalnum, name)).casefold()


def json_objects(lines: Sequence[str], faults: FileFaults) -> Iterator[tuple[int, dict[str, Raw]]]:
    """Each line's number and its fields. Values stay unparsed, so no fault repeats one."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, _OBJECT.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                faults.add(number, f"expected one whole JSON object ({error})")


def json_lines(
    lines: Sequence[str], keys: Collection[str], faults: FileFaults
) -> Iterator[tuple[int, dict[str, Raw]]]:
    """Each line's number and its known keys, however they are spelled."""
    spellings = {folded(key): key for key in keys}
    for number, fields in json_objects(lines, faults):
        known: dict[str, Raw] = {}
        for spelled, value in fields.items():
            key = spellings.get(folded(spelled))
            if key in known:
                faults.add(number, f"{key} is named twice")
            elif key:
                known[key] = value
            elif spelled.strip():
                faults.ignored.add(spelled.strip())
        yield number, known
