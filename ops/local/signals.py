"""Signal handling that lets clean-up code run."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

_Handler = Callable[[int, FrameType | None], object] | signal.Handlers


def interrupt_on_termination() -> AbstractContextManager[None]:
    """SIGTERM and a closed terminal raise KeyboardInterrupt, unless already handled or ignored."""
    fatal = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    return _handled(fatal, signal.default_int_handler)


def uninterrupted() -> AbstractContextManager[None]:
    """A second Ctrl-C does not cut clean-up short."""
    return _handled([signal.SIGINT, signal.SIGTERM, signal.SIGHUP], signal.SIG_IGN)


@contextmanager
def _handled(signals: list[signal.Signals], handler: _Handler) -> Iterator[None]:
    # Only the main thread receives signals, and only it may set their handlers.
    on_main_thread = threading.current_thread() is threading.main_thread()
    previous = {s: signal.signal(s, handler) for s in signals if on_main_thread}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)
