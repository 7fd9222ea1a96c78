"""The Dockerfile, and the manifest against the schemas of Kubernetes and KubeRay."""

import json
import re
import subprocess
import tomllib
from copy import deepcopy
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft4Validator

from infra.settings import Settings
from ops.api.connections import _DRAIN_S
from ops.local.tools import find_program

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DOCKERFILE = (ROOT / "Dockerfile").read_text()
DOCUMENTS = list(yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text()))
CLUSTER, CONSOLE_SERVICE, API, API_SERVICE = DOCUMENTS
HEAD = CLUSTER["spec"]["headGroupSpec"]["template"]
(WORKERS,) = CLUSTER["spec"]["workerGroupSpecs"]
PODS = [HEAD["spec"], WORKERS["template"]["spec"], API["spec"]["template"]["spec"]]


def go_module(name):
    """Go keeps it in its cache, so only the first run needs the network."""
    command = [find_program("go", "go-nocgo"), "mod", "download", "-json", name]
    module = json.loads(subprocess.run(command, capture_output=True, timeout=200).stdout)
    assert "Error" not in module, module["Error"]
    return Path(module["Dir"])


def strict(schema):
    """The API server refuses unknown fields, which these schemas leave unsaid."""
    if schema.get("format") == "int-or-string":
        return {"type": ["integer", "string"]}
    schema = dict(schema)
    for key in schema.keys() & {"properties", "definitions"}:
        schema[key] = {name: strict(each) for name, each in schema[key].items()}
        schema.setdefault("additionalProperties", False)
    if "items" in schema:
        schema["items"] = strict(schema["items"])
    return schema


@pytest.fixture(scope="module")
def faults():
    kubernetes = go_module("k8s.io/kubernetes@v1.35.12") / "api/openapi-spec/swagger.json"
    kuberay = go_module("github.com/ray-project/kuberay/ray-operator@v1.8.0")
    definitions = strict({"definitions": json.loads(kubernetes.read_text())["definitions"]})
    schemas = {
        ("v1", "Service"): definitions | {"$ref": "#/definitions/io.k8s.api.core.v1.Service"},
        ("apps/v1", "Deployment"): definitions
        | {"$ref": "#/definitions/io.k8s.api.apps.v1.Deployment"},
    }
    crd = (kuberay / "config/crd/bases/ray.io_rayclusters.yaml").read_text()
    for each in yaml.load(crd, yaml.CSafeLoader)["spec"]["versions"]:
        schemas[f"ray.io/{each['name']}", "RayCluster"] = strict(each["schema"]["openAPIV3Schema"])

    def of(document):
        validator = Draft4Validator(schemas[document["apiVersion"], document["kind"]])
        return [error.message for error in validator.iter_errors(document)]

    return of


def test_every_object_fits_its_schema(faults):
    assert [fault for document in DOCUMENTS for fault in faults(document)] == []


def test_the_schemas_refuse_a_misspelt_field_deep_in_a_pod(faults):
    cluster, api = deepcopy(CLUSTER), deepcopy(API)
    cluster["spec"]["headGroupSpec"]["template"]["spec"]["containers"][1]["readyProbe"] = {}
    api["spec"]["template"]["spec"]["containers"][0]["readyProbe"] = {}
    for document in (cluster, api):
        (fault,) = faults(document)
        assert "readyProbe" in fault


def test_the_manifest_names_the_ray_that_the_image_holds():
    assert f"\nray=={CLUSTER['spec']['rayVersion']}\n" in (ROOT / "constraints.txt").read_text()


def test_every_container_runs_this_release_with_a_memory_limit():
    release = PROJECT["project"]["version"]
    containers = [container for pod in PODS for container in pod["containers"]]
    assert {each["image"] for each in containers} == {f"pin-chessboard:{release}"}
    assert all(each["resources"]["limits"]["memory"] for each in containers)


def test_the_service_waits_for_every_node_of_the_cluster():
    assert HEAD["spec"]["containers"][1]["command"][-2:] == [
        "--nodes",
        str(1 + WORKERS["replicas"]),
    ]


@pytest.mark.parametrize(
    ("service", "pod", "setting"),
    [(CONSOLE_SERVICE, HEAD, "http_port"), (API_SERVICE, API["spec"]["template"], "api_port")],
)
def test_each_service_reaches_the_port_that_its_program_opens(service, pod, setting):
    assert service["spec"]["selector"] == pod["metadata"]["labels"]
    (port,) = pod["spec"]["containers"][-1]["ports"]
    assert port["name"] == service["spec"]["ports"][0]["targetPort"]
    assert port["containerPort"] == Settings.model_fields[setting].default


def test_no_probe_ends_a_long_migration_or_the_wait_for_nodes():
    probe = HEAD["spec"]["containers"][1]["startupProbe"]
    assert probe["httpGet"]["path"] == "/readyz"
    assert probe["periodSeconds"] * probe["failureThreshold"] >= 86_400


def test_an_api_that_waits_for_the_schema_is_not_ready_and_is_not_restarted():
    (api,) = PODS[2]["containers"]
    paths = [
        api[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")
    ]
    assert paths == ["/healthz", "/healthz", "/readyz"]


def test_a_worker_outlives_the_drain_of_the_service():
    worker = WORKERS["template"]["spec"]
    program, seconds = worker["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
    assert program == "sleep"
    assert 45 <= int(seconds) < worker["terminationGracePeriodSeconds"]


def test_an_api_pod_serves_on_until_no_request_comes_and_then_has_time_to_drain():
    program, seconds = PODS[2]["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
    assert program == "sleep"
    assert 5 <= int(seconds) < PODS[2]["terminationGracePeriodSeconds"] - _DRAIN_S
    assert API["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 0


def test_the_api_gets_no_secret_of_kafka_ray_or_the_console():
    service, workers, api = (set(re.findall(r"chessboard-[\w-]+", json.dumps(p))) for p in PODS)
    assert api == {"chessboard-shared", "chessboard-postgres-certificates"}
    assert service - api == {
        "chessboard-service",
        "chessboard-kafka-certificates",
        "chessboard-ray",
    }
    assert workers == {"chessboard-postgres-certificates", "chessboard-kafka-certificates"}


def test_no_pod_takes_the_address_of_a_service_for_a_setting():
    assert [pod["enableServiceLinks"] for pod in PODS] == [False] * 3


def test_nothing_runs_as_root():
    assert all(pod["securityContext"]["runAsNonRoot"] for pod in PODS)
    # Kubernetes can check only a numeric user.
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE) == ["10001:10001"]


def test_the_image_is_built_from_every_package_of_the_wheel():
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert {f"!{name}" for name in packages} <= set((ROOT / ".dockerignore").read_text().split())
