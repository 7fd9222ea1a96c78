"""Moving a recorded day of events to the present."""

import re
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from domain.wire.messages import Outgoing
from ops.files.events import read_events

_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d")
_CREATED_AT = re.compile(rf'"CreatedAt": ?"({_TIME.pattern})"')


def day_ending(now: datetime, name: str, folder: Path) -> list[Outgoing]:
    """Copy a packaged file of events into `folder`, shifted so that its last event is `now`.

    So no event is in the future. No timer in the file runs out before its last event, so the
    sweep, with its minutes of grace, frees nothing while the demo plays.
    """
    text = files("ops.demo").joinpath(name).read_text(encoding="utf-8")
    last = max(map(datetime.fromisoformat, _CREATED_AT.findall(text)))
    shift = now.replace(microsecond=0) - last
    shifted = _TIME.sub(lambda time: (datetime.fromisoformat(time[0]) + shift).isoformat(), text)
    (folder / name).write_text(shifted, encoding="utf-8")
    messages, _ = read_events(folder / name)
    return messages
