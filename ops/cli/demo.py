"""`demo`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def demo(
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave everything up to look at, until Ctrl-C.")
    ] = False,
) -> None:
    """Play a day of CRM events through a throwaway Kafka, Ray and Postgres, and check it."""
    from ops.demo.show import run_demo

    run_demo(keep)
