import gc

import typer
import uvloop

from bench.baseline.consumer import Baseline
from infra.settings import load_settings


def main(number: int, processes: int, eager_relay: bool = False) -> None:
    # The same collector settings as the service's actors.
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    uvloop.run(Baseline(load_settings(), number, processes, eager_relay).run())


typer.run(main)
