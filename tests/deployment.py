"""docker-compose.yml without Docker: its own commands, settings and health checks, as processes."""

import contextlib
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import yaml
from dotenv import dotenv_values

from copydesk.client import connect
from copydesk.service import die_with_parent
from copydesk.settings import Settings
from copydesk_cli.launcher import nats_server
from tests.workspace import Workspace, until

ROOT = Path(__file__).parent.parent
SERVICES = ("orchestrator", "budget", "librarian", "editor", "checker", "gateway")


def free_ports(count):
    with contextlib.ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def script(name, *arguments):
    subprocess.run(["sh", ROOT / "deploy" / name, *arguments], check=True, capture_output=True)


def copy_configuration(folder, changes):
    """deploy/nats with other addresses and paths, less what the installed server is too old for."""
    shutil.copytree(ROOT / "deploy/nats", folder)
    syncs = nats_server.find()[1] >= (2, 10)
    for file in folder.iterdir():
        text = moved(file.read_text(), changes)
        file.write_text(text if syncs else text.replace("sync_interval: always", ""))


def moved(text, changes):
    return re.sub("|".join(map(re.escape, changes)), lambda found: str(changes[found[0]]), text)


class Deployment(Workspace):
    """Only the addresses and paths change, since processes share what containers would not."""

    def __init__(self, folder, *, tls=False, dotenv=None, **env):
        super().__init__(folder, **env)
        script("make-secrets.sh", self.folder / "secrets")
        self.secrets = dotenv_values(self.folder / "secrets") | (dotenv or {})
        self.services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
        self.ca = self.folder / "tls/ca.crt" if tls else None
        if tls:
            script("make-certificates.sh", self.folder / "tls")
            for name, extra in yaml.safe_load((ROOT / "deploy/compose.tls.yml").read_text())[
                "services"
            ].items():
                environment = self.services[name]["environment"] | extra.get("environment", {})
                self.services[name] |= extra | {"environment": environment}
        self.port, monitoring, *ports = free_ports(2 + len(SERVICES))
        self.ports = dict(zip(SERVICES, ports, strict=True))
        self.running = {}
        self.changes = {
            "nats:4222": f"127.0.0.1:{self.port}",
            ":4222": f":{self.port}",
            ":8222": f":{monitoring}",
            "0.0.0.0": "127.0.0.1",
            "/etc/nats": self.folder / "nats",
            '"/data"': f'"{self.folder}/store"',
            "/tls/": f"{self.folder}/tls/",
        }
        copy_configuration(self.folder / "nats", self.changes)

    @property
    def url(self):
        return f"{'tls' if self.ca else 'nats'}://127.0.0.1:{self.port}"

    def _here(self, name, text):
        port = self.ports.get(name, 0)
        text = moved(text, {**self.changes, "8041": port, "8040": port})
        return re.sub(r"\$\{(\w+):\?[^}]*\}", lambda found: self.secrets[found[1]], text)

    def environment(self, name):
        given = self.services[name]["environment"]
        values = {
            key: self._here(name, value) if value else self.secrets.get(key) for key, value in given.items()
        }
        return {key: value for key, value in values.items() if value is not None}

    def start_server(self):
        arguments = [self._here("nats", each) for each in self.services["nats"]["command"][1:]]
        with (self.folder / "nats.log").open("wb") as log:
            self.server = subprocess.Popen(
                [nats_server.find()[0], *arguments], env=self.environment("nats"), stdout=log, stderr=log
            )
        self.adopt(self.server)
        until(lambda: "Server is ready" in self.server_log or self.server.poll() is not None)
        assert self.server.poll() is None, self.server_log

    def adopt(self, process):
        self._started.append(process)

    @property
    def server_log(self):
        return (self.folder / "nats.log").read_text()

    def launch(self, *names):
        for name in names:
            with (self.folder / f"{name}.log").open("wb") as log:
                self.running[name] = subprocess.Popen(
                    die_with_parent.command(
                        signal.SIGKILL, sys.executable, "-m", "copydesk_cli", *self.services[name]["command"]
                    ),
                    cwd=self.folder,
                    env=self.env | self.environment(name),
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            self.adopt(self.running[name])
        for name in names:
            process, log = self.running[name], self.folder / f"{name}.log"
            until(lambda: "service.ready" in log.read_text() or process.poll() is not None)  # noqa: B023
            assert process.poll() is None, log.read_text()
        assert "Violation" not in self.server_log

    def passes_its_check(self, name):
        _, program, *arguments = self.services[name]["healthcheck"]["test"]
        assert program == "python"
        command = [sys.executable, *(self._here(name, each) for each in arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, check=False).returncode == 0

    def get(self, name, path):
        return httpx.get(f"http://127.0.0.1:{self.ports[name]}{path}", timeout=30, trust_env=False)

    def password(self, user):
        return self.secrets[f"COPYDESK_{user.upper()}_PASSWORD"]

    def login(self, user):
        """The settings of a command that a person runs."""
        return {
            "COPYDESK_NATS_URL": self.url,
            "COPYDESK_NATS_USER": user,
            "COPYDESK_NATS_PASSWORD": self.password(user),
            "COPYDESK_NATS_CA": str(self.ca or ""),
        }

    def connect(self, user="operator"):
        settings = Settings(
            _env_file=None, nats_user=user, nats_password=self.password(user), nats_ca=self.ca
        )
        return connect(self.url, settings=settings)
