"""A real Prometheus on loopback, and the files that it is given."""

import json
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import ops
from ops.local.ports import free_port
from tests.support.programs import debian_program

FILES = Path(ops.__file__).parent / "monitoring"
DASHBOARD = json.loads((FILES / "chessboard-overview.json").read_text())


def fetch(url, headers=None):
    with build_opener(ProxyHandler({})).open(Request(url, None, headers or {}), timeout=30) as got:
        return got.read().decode()


class Prometheus:
    def __init__(self, address):
        self.url = f"http://{address}/api/v1"

    def query(self, expression, **options):
        answer = fetch(f"{self.url}/query?{urlencode({'query': expression, **options})}")
        return [float(row["value"][1]) for row in json.loads(answer)["data"]["result"]]

    def has_scraped(self):
        with suppress(URLError, ConnectionError):
            return self.query("chessboard_ready") == [1, 1]

    def rules(self):
        groups = json.loads(fetch(f"{self.url}/rules"))["data"]["groups"]
        return {rule["name"]: rule for group in groups for rule in group["rules"]}


@contextmanager
def scraping_twice(service_url, api_url, folder):
    """Scrapes one service under two instance names, which looks like two copies."""
    target, api_target = urlsplit(service_url).netloc, urlsplit(api_url).netloc
    copies = [{"targets": [target], "labels": {"instance": name}} for name in "ab"]
    config = {
        "global": {"scrape_interval": "300ms", "evaluation_interval": "500ms"},
        "rule_files": [shutil.copy(FILES / "alerts.yml", folder)],
        "scrape_configs": [
            {"job_name": "chessboard", "static_configs": copies},
            {"job_name": "api", "static_configs": [{"targets": [api_target]}]},
        ],
    }
    (folder / "prometheus.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        debian_program("prometheus", "usr/bin/prometheus"),
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address={address}",
        "--log.level=error",
    ]
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            yield Prometheus(address)
        finally:
            process.kill()
