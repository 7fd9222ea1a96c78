"""What every file that a person hands us shares: a size limit, text, and faults told by line."""

import io
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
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

_MAX_FAULTS_COUNTED = 100_000
"""Reading stops here, so that a long file of the wrong kind is refused quickly."""
_OPENING_CHARS = 2000
_ENCODINGS = ["utf_8", "utf_16", "cp1251"]
_OBJECT = msgspec.json.Decoder(dict[str, Raw])


class FaultyFileError(UserError):
    def __init__(
        self, faults: Sequence[str], name: str, command: str, *, is_conflict: bool
    ) -> None:
        ending = f", or run this one:\n{command}" if command else "."
        ending = f"Nothing was changed. Correct {name} and run the command again{ending}"
        super().__init__("\n".join([*faults, ending]))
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

    def __init__(
        self, path: Path, command: Callable[[], str] = str, *, is_partial: bool = False
    ) -> None:
        """`command` gives one that would get past the faults, if there is one.

        With `is_partial`, the caller deals with each fault, and none refuses the file.
        """
        self.name = name_of(path)
        self.unit = "line"
        """What the numbers count."""
        self.is_conflict = False
        self.ignored: set[str] = set()
        self.warnings: list[str] = []
        self.found: list[Fault] = []
        """Those of the first `MAX_FAULTS` faulty lines. The others are only counted."""
        self.count = 0
        self.lines: set[int] = set()
        self._command = command
        self._is_partial = is_partial
        self._lines_warned = 0

    def add(self, line: int, text: str, column: str | None = None) -> None:
        self.count += 1
        self.lines.add(line)
        if len(self.lines) <= MAX_FAULTS:
            self.found.append(Fault(self.unit, line, column, text))
        if self.count >= _MAX_FAULTS_COUNTED:
            self.refuse_if_faulty()

    def warn(self, line: int, text: str) -> None:
        self._lines_warned += 1
        if self._lines_warned <= MAX_WARNINGS:
            self.warnings.append(str(Fault(self.unit, line, None, text)))
        elif self._lines_warned == MAX_WARNINGS + 1:
            self.warnings.append(f"There are more than these {MAX_WARNINGS} warnings.")

    def refuse_if_faulty(self) -> None:
        if self.count and not self._is_partial:
            told = [str(fault) for fault in sorted(self.found, key=lambda f: f[:2])[:MAX_FAULTS]]
            if rest := self.count - len(told):
                at_least = "at least " if self.count >= _MAX_FAULTS_COUNTED else ""
                told.append(
                    f"There are more than these {MAX_FAULTS} faults: {at_least}{rest:,} more."
                )
            raise FaultyFileError(told, self.name, self._command(), is_conflict=self.is_conflict)


class Text:
    """A file's bytes as text. It is decoded as it is read, so that lines cost no memory."""

    def __init__(self, data: bytes, name: str, encoding: str, advice: str) -> None:
        self._data, self.encoding = data, encoding
        try:
            self.opening = self.whole().lstrip()[:_OPENING_CHARS]
        except LookupError:
            raise UserError(f"{encoding!r} is not the name of an encoding. {advice}") from None
        except UnicodeDecodeError as error:
            line = len(data[: error.end].splitlines())
            problem = f"Line {line} of {name} is not {encoding.upper()} text."
            raise UserError(f"{problem} {advice}") from None

    def whole(self) -> str:
        return self._data.decode(self.encoding).removeprefix("\ufeff")

    def lines(self, max_chars: int = -1) -> Iterator[str]:
        """With their endings. Only CR and LF end one. A longer one comes in parts."""
        stream = io.TextIOWrapper(io.BytesIO(self._data), self.encoding, newline="")
        while line := stream.readline(max_chars):
            # On any line, because files that were joined together keep their marks.
            yield line.removeprefix("\ufeff")


def counted_rows(count: int) -> str:
    return f"{count:,} {'row' if count == 1 else 'rows'}"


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


def read_lines(path: Path) -> Iterator[str]:
    return Text(read_bytes(path), name_of(path), "utf-8", "Save the file as UTF-8.").lines()


def encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Its scores take odd UTF-8, such as `₽²—`, for Windows-1251, so they are not used.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    return min((each.encoding for each in matches), key=_ENCODINGS.index, default="utf-8")


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """Equal for `ProjectId`, `project_id` and ` Project ID `."""
    return "".join(filter(str.isalnum, name)).casefold()


def _json_objects(lines: Iterable[str], faults: FileFaults) -> Iterator[tuple[int, dict[str, Raw]]]:
    """Each line's number and its fields. Values stay unparsed, so no fault repeats one."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, _OBJECT.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                faults.add(number, f"expected one whole JSON object ({error})")


def json_lines(
    lines: Iterable[str], keys: Collection[str], faults: FileFaults
) -> Iterator[tuple[int, dict[str, Raw]]]:
    """Each line's number and its known keys, however they are spelled."""
    spellings = {folded(key): key for key in keys}
    for number, fields in _json_objects(lines, faults):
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
