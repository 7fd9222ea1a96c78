"""Which node an actor runs on, and where it goes when that node dies.

Ray's SPREAD knows nothing of roles, so it may put an actor and its standby on one node.
"""

from collections.abc import Sequence
from typing import Any

_NODE_ID = "ray.io/node-id"


class Placement:
    def __init__(self, nodes: Sequence[str]) -> None:
        self._nodes = list(nodes)

    def apart(self, count: int) -> list[dict[str, Any]]:
        """Ray's options for each of `count` actors that can take over from one another."""
        homes = [self._nodes[number % len(self._nodes)] for number in range(count)]
        unused = self._nodes[count:]
        # The next group starts where this one ended, which evens out the load.
        turn = count % len(self._nodes)
        self._nodes = self._nodes[turn:] + self._nodes[:turn]
        # First a node without a peer; else any node, also one that joined later.
        refuges = [{_NODE_ID: f"in({','.join(unused)})"}, {}] if unused else [{}]
        fallbacks = [{"label_selector": refuge} for refuge in refuges]
        return [
            {"label_selector": {_NODE_ID: home}, "fallback_strategy": fallbacks} for home in homes
        ]
