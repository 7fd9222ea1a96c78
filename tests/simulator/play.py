"""Plays a plan in memory, and tells what went wrong in as few steps as it can."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

from tests.simulator.in_memory import InMemory
from tests.simulator.life import Life
from tests.simulator.words import Fact, WrongError

_START = datetime(2026, 1, 1, 0, 0, 0, 123_456, tzinfo=UTC)
_TICK = timedelta(seconds=10)


class Clock:
    """The true time. It moves on whenever it is asked."""

    hold, grace = timedelta(hours=1), timedelta(minutes=5)
    skews = timedelta(milliseconds=5), timedelta(seconds=4)
    leads = tuple(timedelta(seconds=each) for each in (3, 240, 240, 3 * 3600, -120, -120))

    def __init__(self):
        self.last = _START

    def now(self):
        self.last += _TICK
        return self.last

    def skip_to(self, moment):
        self.last = max(self.last, moment)


def play(plan, *, tell=False):
    """What went wrong, with the story that led to it; or None."""
    service, clock = InMemory(), Clock()
    life = Life(clock)
    requests, board, story = life.live(plan), None, []
    try:
        with suppress(StopIteration):
            while True:
                request = requests.send(board)
                if request[0] == "again":
                    board = service.serve(request[1:], clock.last + _TICK / 10)
                else:
                    board = service.serve(request, clock.now())
                    story.append((clock.last, request, board))
        life.check_end()
    except WrongError as error:
        lines = (f"{told((at, *request))}  →  {_shown(board)}" for at, request, board in story)
        return "\n".join([*(lines if tell else ()), f"Wrong: {told(error.args)}"])
    return None


def shrunk(plan):
    """A plan that is still wrong, and from which no item or run of items can be taken."""
    for size in (4, 2, 1):
        for at in range(len(plan)):
            if play(shorter := plan[:at] + plan[at + size :]):
                return shrunk(shorter)
    return plan


def story_of(plan):
    return play(shrunk(plan), tell=True)


def _shown(board):
    letters = [code for code, _ in board.letters]
    return told((*board[:2], *board.off_sale, *letters, *board.concerns, board.answer))


def told(value):
    if isinstance(value, Fact):
        dates = value.at, *(("made at", value.true_at) if value.at != value.true_at else ())
        said = value.shape, value.shape and (value.status or "missing"), value.deal
        return told(("false" if value.is_false else None, value.name, *said, "of", *dates))
    if isinstance(value, tuple | frozenset):
        return " ".join(told(each) for each in value if each is not None)
    if isinstance(value, UUID):
        return f"deal-{value.int}" if value.int < 1000 else f"tenant-{value.int % 1000}"
    return f"{(value - _START).total_seconds():g}s" if isinstance(value, datetime) else f"{value}"
