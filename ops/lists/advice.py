"""The command that a refusal prints: the person's own, with options that get past its faults."""

import shlex
from collections.abc import Sequence

from ops.lists.columns import IGNORE
from ops.lists.limits import MAX_HEADING_CHARS
from ops.lists.mapping import OPTIONS, choices

_MOST_OPTIONS = 50


class Advice:
    def __init__(self, command: Sequence[str]) -> None:
        """With no command, there is nothing to advise."""
        self._command = command
        self._options: dict[tuple[str, str], str] = {}
        """Each with the sentence that explains it."""

    def offer(self, option: str, value: str, note: str) -> None:
        if len(self._options) < _MOST_OPTIONS:
            self._options.setdefault((option, value), note)

    def ask(self, placeholder: str, text: str) -> None:
        """For a heading or a word whose meaning only the person knows."""
        self._map(placeholder, text, placeholder, f"{choices(placeholder)}.")

    def confirm_status(self, word: str, status: str) -> None:
        note = "A word that --map-status names is the row's status, also in place of a price."
        self._map("STATUS", word, status, note)

    def leave_out(self, heading: str) -> None:
        note = f"A column that is mapped to {IGNORE} is left out, and its stored values stay."
        self._map("COLUMN", heading, IGNORE, note)

    def leave_out_sheet(self, name: str, key: str) -> None:
        note = f"That leaves the sheet out. To read it, give --map 'HEADING={key}' instead."
        self._map("COLUMN", name, IGNORE, note)

    def allow_blank_status(self) -> None:
        note = (
            "With --blank-status Free, a new flat with no status goes on sale, and one with a "
            "date of sale is Sold. Use it only if the list means that."
        )
        self.offer("--blank-status", "Free", note)

    def name_building(self, likely: str | None) -> None:
        note = "--building names the building of a list that has no such column. Check that name."
        self.offer("--building", likely or "NAME", note)

    def text(self) -> str:
        """Empty if no option would help."""
        if not self._command or not self._options:
            return ""
        words = [*self._command, *(word for option in self._options for word in option)]
        return "\n".join([f"  {shlex.join(words)}", *dict.fromkeys(self._options.values())])

    def _map(self, placeholder: str, theirs: str, ours: str, note: str) -> None:
        theirs = " ".join(theirs[:MAX_HEADING_CHARS].split())
        self.offer(OPTIONS[placeholder].name, f"{theirs}={ours}", note)
