"""`local up`, `down` and `status`."""

import typer

from ops.cli.common import AsJson
from ops.terminal.output import print_record, say

app = typer.Typer(help="Postgres and Kafka in the background, under CHESSBOARD_HOME.")


@app.command()
def up(as_json: AsJson = False) -> None:
    """Start both servers on free loopback ports, with the topics and the schema."""
    from infra.settings import load_settings
    from ops.local.stack import LocalStack
    from ops.servers.backends import prepare

    settings = load_settings()
    stack = LocalStack(settings.home)
    was_running = stack.running
    stack.up()
    try:
        prepare(settings, stack)
    except BaseException:
        if not was_running:
            stack.down()
        raise
    status(as_json)


@app.command()
def down() -> None:
    """Stop both servers. Their data stays."""
    from infra.settings import load_settings
    from ops.local.stack import LocalStack

    LocalStack(load_settings().home).down()
    say("The local stack is stopped.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the servers run, and how to reach them."""
    from infra.settings import load_settings
    from ops.local.stack import LocalStack

    stack = LocalStack(load_settings().home)
    record = {
        "Running": stack.running,
        "Home": str(stack.home),
        "PostgresDsn": stack.postgres_dsn if stack.postgres.running else None,
        "KafkaBootstrap": stack.kafka_bootstrap if stack.kafka.running else None,
    }
    print_record(record, as_json)
