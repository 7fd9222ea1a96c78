"""Every Python on a drill's host loads this as `sitecustomize`. It imports nothing of ours.

Ray learns its node's address by pointing a socket at a public DNS server, even when it was given
--node-ip-address. Here it gets the answer from the host's name instead.
"""

import socket
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_PROBING_MODULE = "ray._common.network_utils"


def _own_address(seen_from: str | None = None) -> str:
    return socket.gethostbyname(socket.gethostname())


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["node_ip_address_from_perspective"] = _own_address


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _PROBING_MODULE or not (spec := PathFinder.find_spec(name, path)):
            return None
        spec.loader = _Loader(name, str(spec.origin))
        return spec


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, _Finder())
