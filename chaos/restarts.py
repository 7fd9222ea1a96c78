"""Starting servers again after a fault."""

import asyncio

from infra.errors import UserError
from ops.local.server import Server


async def start_again(*servers: Server) -> None:
    """Together, since a broker is not ready until most of its cluster runs."""
    ports = [server.port for server in servers]
    await asyncio.gather(*(asyncio.to_thread(server.start) for server in servers))
    if [server.port for server in servers] != ports:
        raise UserError("Another program took a server's port while it was down. Run again.")
