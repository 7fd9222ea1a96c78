"""What the drills print and save."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from chaos.rig import Rig
from chaos.schedule import Strike
from chaos.trial import Verdict
from ops.terminal.output import stdout

_MAX_EXAMPLES = 3
_RESULTS = Path("reports/chaos")


def counts(tally: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in tally.items())


def print_problems(verdict: Verdict) -> None:
    for problem, flats in verdict.problems.items():
        examples = " ".join(map(str, flats[:_MAX_EXAMPLES]))
        stdout.print(f"  WRONG: {problem} {examples}".rstrip(), soft_wrap=True)


def save_result(seed: int, schedule: Sequence[Strike], verdict: Verdict, seconds: float) -> None:
    result = {
        "Passed": not verdict.problems,
        "Seconds": round(seconds),
        "Problems": {str(problem): flats for problem, flats in verdict.problems.items()},
        "Faults": len(verdict.struck),
        "Counts": verdict.tally,
        "Schedule": [f"{at_s:g} s {kind}" for at_s, kind in schedule],
    }
    _RESULTS.mkdir(parents=True, exist_ok=True)
    (_RESULTS / f"seed-{seed}.json").write_bytes(msgspec.json.format(msgspec.json.encode(result)))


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
