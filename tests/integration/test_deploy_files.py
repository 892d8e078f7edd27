"""The deployment's files, checked with the tools that need no Docker engine and no cluster."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from dotenv import dotenv_values

from copydesk.bus import subjects
from copydesk.client.local import GatewaySettings
from copydesk.pipelines import Definitions
from copydesk.settings import Settings
from tests.deployment import ROOT, SERVICES, script

pytestmark = pytest.mark.system

PASSWORDS = set(re.findall(r"\$(COPYDESK_\w+)", (ROOT / "deploy/nats/users.conf").read_text()))
SETTINGS = {f"COPYDESK_{name.upper()}" for name in Settings.model_fields} | {
    f"COPYDESK_GATEWAY_{name.upper()}" for name in GatewaySettings.model_fields
}


def tool(name, *arguments):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *arguments], cwd=ROOT, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def manifests():
    built = tool("kustomize", "build", "deploy")
    assert built.returncode == 0, built.stderr
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(built.stdout)}


@pytest.mark.parametrize("file", [".env.example", "docker-compose.yml", "deploy/kustomization.yaml"])
def test_every_setting_that_a_file_names_exists(file):
    assert set(re.findall(r"COPYDESK_\w+", (ROOT / file).read_text())) <= SETTINGS | PASSWORDS


def test_making_secrets_fills_the_gaps_and_changes_nothing_else(tmp_path):
    file = tmp_path / ".env"
    file.write_bytes(b"COPYDESK_EDITOR_PASSWORD=mine\r\nCOPYDESK_BUDGET_PASSWORD=\r\nANTHROPIC_API_KEY=kept")

    script("make-secrets.sh", file)
    made = dotenv_values(file)
    script("make-secrets.sh", file)

    assert dotenv_values(file) == made and file.stat().st_mode & 0o077 == 0
    assert (made["COPYDESK_EDITOR_PASSWORD"], made["ANTHROPIC_API_KEY"]) == ("mine", "kept")
    assert len({made[name] for name in PASSWORDS} - {""}) == len(PASSWORDS)


def test_compose_keeps_ports_on_loopback_and_gives_each_service_only_its_own_secrets(tmp_path):
    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=the-model-key\nOPENAI_API_KEY=another\n")
    script("make-secrets.sh", tmp_path / ".env")
    secrets = dotenv_values(tmp_path / ".env")
    files = ("-f", "docker-compose.yml", "-f", "deploy/compose.tls.yml")

    result = tool("docker-compose", "--env-file", tmp_path / ".env", *files, "config", "--format", "json")

    services = json.loads(result.stdout)["services"]
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}
    assert all("healthcheck" in each for each in services.values())
    assert not {"ports", "container_name"} & set(services["checker"])
    for name in SERVICES:
        known = {key for key, value in secrets.items() if value in services[name]["environment"].values()}
        assert known & PASSWORDS == {f"COPYDESK_{name.upper()}_PASSWORD"}
        assert ("ANTHROPIC_API_KEY" in known) == (name in ("librarian", "editor", "checker"))
        assert ("OPENAI_API_KEY" in known) == (name in ("editor", "checker"))


def test_compose_refuses_to_start_without_passwords():
    result = tool("docker-compose", "--env-file", ".env.example", "config")

    assert result.returncode != 0 and "run deploy/make-secrets.sh" in result.stderr


def test_the_manifests_are_valid_kubernetes(manifests):
    validate = pytest.importorskip("kubernetes_validate").validate
    core = [each for (kind, _), each in manifests.items() if kind != "ScaledObject"]

    assert len([validate(each, "1.33", strict=True) for each in core]) == len(manifests) - 1


def test_each_pod_has_its_own_user_and_the_servers_know_them_all(manifests):
    def env(kind, name):
        return {
            e["name"]: e for e in manifests[kind, name]["spec"]["template"]["spec"]["containers"][0]["env"]
        }

    assert manifests["StatefulSet", "nats"]["spec"]["replicas"] == 3
    assert set(env("StatefulSet", "nats")) == {"POD_NAME", *PASSWORDS}
    for name in SERVICES:
        given = env("Deployment", name)
        key = given["COPYDESK_NATS_PASSWORD"]["valueFrom"]["secretKeyRef"]["key"]
        assert (given["COPYDESK_NATS_USER"]["value"], key) == (name, f"COPYDESK_{name.upper()}_PASSWORD")


def test_the_servers_are_spread_only_over_nodes_that_can_take_them(manifests):
    [spread] = manifests["StatefulSet", "nats"]["spec"]["template"]["spec"]["topologySpreadConstraints"]

    assert spread["nodeTaintsPolicy"] == "Honor"


def test_keda_watches_the_queue_of_every_built_in_domain(manifests):
    triggers = [each["metadata"] for each in manifests["ScaledObject", "checker"]["spec"]["triggers"]]

    assert {(each["stream"], each["consumer"], int(each["lagThreshold"])) for each in triggers} == {
        (subjects.TASKS_STREAM, queue, Settings.model_fields["slots"].default)
        for usual in map(subjects.checker_queue, Definitions().domain_files)
        for queue in (usual, subjects.urgent_queue(usual))
    }
    assert "replicas" not in manifests["Deployment", "checker"]["spec"]


def test_a_service_loads_no_telemetry_that_is_not_configured():
    code = (
        "import sys, copydesk_orchestrator.wiring, copydesk_budget.wiring;"
        "print([name for name in sys.modules if name.startswith(('prometheus', 'opentelemetry.sdk'))])"
    )
    result = subprocess.run([sys.executable, "-c", code], env=os.environ, capture_output=True, check=True)

    assert result.stdout.strip() == b"[]"
