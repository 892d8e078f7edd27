"""The nats-server of a data folder: on loopback, behind a token, and one at a time."""

import asyncio
import fcntl
import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sysconfig
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from copydesk.client import BadInput
from copydesk.client.local import Address, is_full
from copydesk.service import die_with_parent
from copydesk_cli.launcher import data_folder
from copydesk_cli.launcher.shared_process import Program, SharedProcess

_OLDEST = (2, 9)
SYNCS_FROM = (2, 10)
_PID_FILE = "nats.pid"
_START_S = 60
GRACE_S = 6
INSTALL = "Install it (`apt install nats-server` or `brew install nats-server`), or set COPYDESK_NATS_URL."


class DiskFull(BadInput):
    def __init__(self, data_dir: Path) -> None:
        super().__init__(
            f"The disk of {data_dir} is full. Free some space, or make room with `copydesk delete`."
        )


def find() -> tuple[str, tuple[int, ...]]:
    """Find nats-server, and return its path and version."""
    places = os.pathsep.join([os.environ.get("PATH", ""), sysconfig.get_path("scripts"), "/usr/sbin"])
    program = shutil.which("nats-server", path=places)
    if program is None:
        raise BadInput(f"nats-server was not found. {INSTALL}")
    printed = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    version = tuple(map(int, re.findall(r"\d+", printed)[:3]))
    if version < _OLDEST:
        raise BadInput(f"{program} is not nats-server 2.9 or later. {INSTALL}")
    return program, version


async def start(data_dir: Path, share: SharedProcess | None = None) -> subprocess.Popen[bytes] | None:
    """Start the data folder's server, or return None if one is running.

    It ends with the last user of `share` or, without one, with this process.
    """
    data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    with (data_dir / "stack.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        program, version = find()
        if is_full(data_dir):
            raise DiskFull(data_dir)
        data_folder.reserve_space(data_dir)
        port, token = _port_and_token(Address.read(data_dir))
        store = {
            "store_dir": str(data_dir.resolve()),
            # The default is three quarters of what is free at the start, which a large store already exceeds.
            "max_file_store": shutil.disk_usage(data_dir).total,
            **({"sync_interval": "always"} if version >= SYNCS_FROM else {}),
        }
        config = {
            "listen": f"127.0.0.1:{port}",
            "authorization": {"token": token},
            "pid_file": str(data_dir.resolve() / _PID_FILE),
            "jetstream": store,
        }
        _write_private(data_dir / "nats.conf", json.dumps(config, indent=2, ensure_ascii=False))
        _write_private(
            Address.file(data_dir), Address(url=f"nats://{token}@127.0.0.1:{port}").model_dump_json()
        )
        log = data_dir / "nats.log"
        with log.open("wb") as output:
            words = [program, "-c", str(data_dir / "nats.conf")]
            env = {**os.environ}
            if owner := data_folder.other_owner(data_dir):
                data_folder.return_to_owner(data_dir)
                env[die_with_parent.RUN_AS] = f"{owner[0]}:{owner[1]}"
            server = await _spawn(words, env, output, lock.fileno(), share)
    for _ in range(_START_S * 50):
        if b"Server is ready" in (said := log.read_bytes()):
            return server
        if server.poll() is not None:
            break
        await asyncio.sleep(0.02)
    server.kill()
    server.wait()
    raise BadInput(
        f"nats-server did not start: {said.decode(errors='replace').strip().rpartition(chr(10))[2]}"
    )


def process_id(data_dir: Path) -> int | None:
    """The id of the server that was started last. Trust it only while connected to that server."""
    try:
        return int((data_dir / _PID_FILE).read_text())
    except (OSError, ValueError):
        return None


async def _spawn(
    words: list[str], env: dict[str, str], log: IO[bytes], lock: int, share: SharedProcess | None
) -> subprocess.Popen[bytes]:
    if share is None:
        return subprocess.Popen(
            die_with_parent.command(signal.SIGINT, *words),
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )
    program = Program(words, signal.SIGINT, signal.SIGINT, GRACE_S)
    # Another command can have the keeper's lock for a moment, to see whether it is free.
    while not (keeper := share.start(program, log, env, [lock])):
        await asyncio.sleep(0.01)
    return keeper


def _port_and_token(last: Address | None) -> tuple[int, str]:
    """Choose the last port and token again if possible, so that waiting clients find the new server."""
    before = urlsplit(last.url if last else "")
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", before.port or 0))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1], before.username or f"t{secrets.token_hex(24)}"


def _write_private(path: Path, text: str) -> None:
    fresh = path.with_suffix(".new")
    fresh.touch(0o600)
    fresh.write_text(text, "utf-8")
    fresh.replace(path)
