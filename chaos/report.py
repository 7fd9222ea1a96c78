"""What the drills print."""

from collections.abc import Mapping
from pathlib import Path

from chaos.rig import Rig
from chaos.trial import Verdict
from ops.terminal.output import stdout

_MAX_EXAMPLES = 3


def counts(tally: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in tally.items())


def print_problems(verdict: Verdict) -> None:
    for problem, flats in verdict.problems.items():
        examples = " ".join(map(str, flats[:_MAX_EXAMPLES]))
        stdout.print(f"  WRONG: {problem} {examples}".rstrip(), soft_wrap=True)


async def save_histories(rig: Rig, verdict: Verdict, logs: Path) -> None:
    """The database goes with the stack."""
    if flats := [flat for some in verdict.problems.values() for flat in some]:
        async with rig.database.connection() as connection:
            await connection.copy_from_query(
                "select * from history where entity_id = any($1) order by entity_id, id",
                flats,
                output=logs / "histories.csv",
                format="csv",
                header=True,
            )
