"""What `chessboard run` does before the service exists: servers, checks, schema and Ray."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import uvloop

from infra import otlp
from infra.errors import UserError
from infra.layouts import with_layouts_read
from infra.settings import Settings, load_settings
from ops.console import access
from ops.local.private_ray import private_ray
from ops.local.processes import wait_until
from ops.local.signals import interrupt_on_termination
from ops.local.stack import LocalStack
from ops.servers import backends
from ops.servers.ray_address import cluster_address
from ops.servers.topics import (
    TOPICS_BY_CONSUMER,
    create_topics,
    require_topics,
    required_topics,
    topics_of,
)
from ops.service import http, upgrade
from ops.service.shadow import take_mode

Say = Callable[[str], None]

_HEAD_TIMEOUT_S = 10
_NODES_TIMEOUT_S = 300


def run_service(
    consumers: Sequence[str], say: Say, nodes: int = 1, *, shadow: bool = False
) -> None:
    otlp.check_environment()
    configured = load_settings()
    with_layouts_read(configured)  # A bad file is refused before any server is started.
    with (
        interrupt_on_termination(),
        http.listen(configured) as listener,
        _servers(say) as found,
    ):
        settings = with_layouts_read(found).model_copy(update={"shadow": shadow or found.shadow})
        older_copy = asyncio.run(upgrade.migrate_unless_older_runs(settings, listener))
        asyncio.run(require_topics(settings, required_topics(settings, consumers)))
        with _ray(settings, say, nodes) as dashboard_url:
            # Ray reads its environment on import, so this import must follow the set-up above.
            from ops.service.service import Service

            if older_copy:
                say(f"{older_copy} This copy stands by until then.")
                asyncio.run(upgrade.stand_by_and_migrate(settings, listener, say))
            # Last, so that this copy is listed as running as soon as it has set the mode.
            asyncio.run(take_mode(settings, say))
            if settings.shadow:
                say("Running as a shadow: nothing is published, then or later.")
            say(access.announcement(settings, http.url_of(listener)))
            uvloop.run(Service(settings, consumers, listener, dashboard_url).run())


@contextmanager
def _servers(say: Say) -> Iterator[Settings]:
    settings = load_settings()
    if backends.is_configured(settings):
        yield backends.current_settings(kafka=True)
        return
    stack = LocalStack(settings.home)
    ours = not stack.running
    say(f"No servers are configured: {'starting' if ours else 'using'} the local stack.")
    stack.up()
    try:
        settings = backends.on_stack(settings, stack)
        asyncio.run(create_topics(settings, topics_of(TOPICS_BY_CONSUMER)))
        yield settings
    finally:
        if ours:
            stack.down()


@contextmanager
def _ray(settings: Settings, say: Say, nodes: int) -> Iterator[str | None]:
    """Connect, and give the dashboard's address."""
    if cluster_address(_HEAD_TIMEOUT_S):
        with _existing_cluster() as url:
            say(f"Ray dashboard: {url or 'off'} (sign in with the cluster's token)")
            _wait_for_nodes(nodes, say)
            yield url
    elif nodes > 1:
        raise UserError("--nodes needs a Ray cluster. Set RAY_ADDRESS, or leave the option out.")
    else:
        with private_ray(settings.home, settings.ray_dashboard) as cluster:
            if cluster.dashboard_url:
                sign_in = f"sign in with the token in {cluster.token_path}"
                say(f"Ray dashboard: {cluster.dashboard_url} ({sign_in})")
            yield cluster.dashboard_url


@contextmanager
def _existing_cluster() -> Iterator[str | None]:
    import ray
    from ray.exceptions import AuthenticationError

    try:
        context = ray.init(log_to_driver=False, logging_level=logging.ERROR)
    except ConnectionError as error:
        raise UserError(f"Cannot reach the Ray cluster at RAY_ADDRESS: {error}") from None
    except AuthenticationError:
        raise UserError(
            "The Ray cluster at RAY_ADDRESS wants its token. "
            "Put it in ~/.ray/auth_token, or name its file in RAY_AUTH_TOKEN_PATH."
        ) from None
    try:
        yield context.dashboard_url and f"http://{context.dashboard_url}"
    finally:
        ray.shutdown()


def _wait_for_nodes(wanted: int, say: Say) -> None:
    """Actors are placed once, so a node that joins later gets only those of a dead one."""
    from ops.service.fleet import live_nodes

    if len(live_nodes()) < wanted:
        say(f"Waiting up to {_NODES_TIMEOUT_S} s for {wanted} Ray nodes.")
        if not wait_until(lambda: len(live_nodes()) >= wanted, _NODES_TIMEOUT_S):
            say(f"Starting on the {len(live_nodes())} that joined.")
