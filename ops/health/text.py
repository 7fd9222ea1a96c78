"""What needs a person, as text in a terminal."""

from collections.abc import Sequence

from ops.health.item import Item
from ops.terminal.output import plain, stdout


def print_attention(items: Sequence[Item]) -> None:
    """Commands are never folded, so that one can be copied whole."""
    for place, item in enumerate(items):
        if place:
            stdout.print()
        stdout.print(plain(item.text), style="yellow")
        for label, command in ("Next", item.command), ("Otherwise", item.otherwise):
            if command:
                stdout.print(f"  {label:<11}{command}", soft_wrap=True)
        stdout.print(f"  {'Runbook':<11}{item.runbook}", style="dim")
