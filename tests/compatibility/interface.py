"""Prints the commands, flags, settings and metrics of whichever version is on the path."""

import json

import typer.main

from infra.metrics import CATALOGUE
from infra.settings import Settings
from ops.cli.main import app


def commands(command, words="chessboard"):
    if hasattr(command, "commands"):
        for name, each in command.commands.items():
            yield from commands(each, f"{words} {name}")
        return
    options = [each for each in command.params if each.param_type_name == "option"]
    yield (
        words,
        {
            "Flags": [flag for each in options for flag in each.opts],
            "Required": [each.opts[0] for each in options if each.required],
        },
    )


def interface():
    return {
        "Commands": dict(commands(typer.main.get_command(app))),
        "Settings": {
            name: str(field.default)
            for name, field in Settings.model_fields.items()
            if not field.default_factory
        },
        "Metrics": {name: metric.kind for name, metric in CATALOGUE.items()},
    }


if __name__ == "__main__":
    print(json.dumps(interface()))
