"""Bringing the stack and the service up, telling each story, and leaving nothing behind."""

import asyncio
import shlex
from contextlib import suppress

from infra.errors import UserError
from infra.settings import PREFIX, Settings
from ops.demo import deal, flats
from ops.demo.stage import Stage, Story, heading, narrate
from ops.local.private_ray import token_path_in
from ops.local.stack import throwaway_stack
from ops.servers import backends
from ops.service.process import ApiProcess, ServiceProcess
from ops.terminal.output import say, stdout
from persistence.service import services
from persistence.views import object_views

STORIES: tuple[Story, ...] = (flats.STORY, deal.STORY)

# Longer than the default, so that on a busy machine a release still comes inside the wait.
_ORDERING_WAIT_S = 5


def run_demo(keep: bool) -> None:
    say("Starting a throwaway PostgreSQL and Kafka…")
    with throwaway_stack() as stack:
        settings = backends.prepare_throwaway(stack)
        say("Starting the service on a private Ray…")
        with _service(settings, with_dashboard=keep) as service:
            asyncio.run(_tell_stories(settings))
            heading("All as expected")
            if keep:
                with ApiProcess(settings, settings.home / "api.log") as api:
                    _keep(settings, service, api)
            else:
                narrate(
                    "Every result above was read back from Postgres or Kafka, and checked. To look "
                    "around in the web console, the API and Ray's dashboard, run "
                    "`chessboard demo --keep`."
                )
            say("Stopping everything and deleting its data…")


def _service(settings: Settings, *, with_dashboard: bool) -> ServiceProcess:
    return ServiceProcess(
        settings,
        settings.home / "service.log",
        arguments=[f"--with={consumer}" for story in STORIES for consumer in story.consumers],
        environment={
            f"{PREFIX}ORDERING_WAIT_S": str(_ORDERING_WAIT_S),
            f"{PREFIX}RAY_DASHBOARD": str(with_dashboard),
        },
    )


async def _tell_stories(settings: Settings) -> None:
    async with backends.open_database(settings) as database:
        for story in STORIES:
            await story.tell(Stage(settings, database))


async def _dashboard_url(settings: Settings) -> str | None:
    async with backends.open_database(settings) as database, database.connection() as connection:
        return next((copy.dashboard_url for copy in await services.running(connection)), None)


async def _public_board_path(settings: Settings) -> str:
    async with backends.open_database(settings) as database, database.connection() as connection:
        (project,) = await object_views.projects(connection, limit=1)
    return f"/api/v1/public/projects/{project.project_id}/chessboard"


def _keep(settings: Settings, service: ServiceProcess, api: ApiProcess) -> None:
    dashboard = asyncio.run(_dashboard_url(settings))
    sign_in = f"sign in with the token in {token_path_in(settings.home)}"
    for line in (
        f"Console: {service.url}",
        f"API: {api.url}{asyncio.run(_public_board_path(settings))}",
        f"Ray dashboard: {dashboard} ({sign_in})" if dashboard else "Ray dashboard: off",
        f"The service's log: {service.log_path}",
        "\nTo use other commands, such as `chessboard objects list`, in another terminal:",
        f"  export {PREFIX}POSTGRES_DSN={shlex.quote(settings.postgres_dsn.get_secret_value())}",
        f"  export {PREFIX}KAFKA_BOOTSTRAP={settings.kafka_bootstrap}",
    ):
        stdout.print(line, soft_wrap=True)
    with suppress(KeyboardInterrupt):
        stdout.print("\nPress Ctrl-C to stop.")
        status = service.process.wait()
        raise UserError(f"The service stopped by itself, with exit status {status}.")
