import gc


def collect_rarely() -> None:
    """A full collection stalls a process while it walks every module and cached object.

    Our work makes almost no cycles, so little is lost by putting it off.
    """
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
