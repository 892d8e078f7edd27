"""Where the local stack of a data folder can be reached."""

import contextlib
import os
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from copydesk.contracts.base import Contract

_ROOM_BYTES = 2**20


def is_full(data_dir: Path) -> bool:
    """Whether the data folder's disk has too little room left for its server to work."""
    return shutil.disk_usage(data_dir).free < _ROOM_BYTES


class Address(Contract):
    url: str
    """With its token, which is why the file is private."""

    @staticmethod
    def file(data_dir: Path) -> Path:
        return data_dir / "stack.json"

    @classmethod
    def read(cls, data_dir: Path) -> "Address | None":
        try:
            return cls.model_validate_json(cls.file(data_dir).read_bytes())
        except (FileNotFoundError, ValueError):
            return None


class Launched(Contract):
    """The answer of `copydesk mcp` when its MCP server asks it to start workers."""

    refused: str = ""
    group: str = ""


class GatewaySettings(BaseSettings):
    """What the gateway and the command that launches it must agree on."""

    model_config = SettingsConfigDict(
        env_prefix="COPYDESK_GATEWAY_", env_file=".env", env_ignore_empty=True, extra="ignore"
    )

    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65_535)] = 8040
    token: SecretStr | None = None
    launcher: str | None = None
    """Set by `up` and `mcp` for their child: the subject on which that command listens to it."""

    def secret(self, data_dir: Path) -> str:
        """Return the gateway's token: the one that was set, or else the data folder's, made on first use."""
        if self.token and (given := self.token.get_secret_value().strip()):
            return given
        path = data_dir / "gateway.token"
        if not path.exists():
            data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
            # A link appears whole and never replaces, so processes that start together agree.
            with tempfile.NamedTemporaryFile(dir=data_dir, buffering=0) as fresh:
                fresh.write(f"{secrets.token_hex(20)}\n".encode())
                with contextlib.suppress(FileExistsError):
                    os.link(fresh.name, path)
        if kept := path.read_text("utf-8-sig").strip():
            return kept
        raise ValueError(f"{path} is empty. Delete it to get a new token.")
