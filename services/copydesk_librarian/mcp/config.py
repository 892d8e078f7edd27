"""The operator's `mcpServers` file."""

import json
import os
import re
from collections.abc import Mapping
from decimal import Decimal
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel

from copydesk.contracts.base import NAME_PATTERN, Strict, explain

_VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]*)(?::-([^}]*))?\}")
_MODEL_CREDENTIALS = ("ANTHROPIC_", "CLAUDE", "AWS_BEARER_TOKEN_BEDROCK")
_EXPANDED = ("command", "args", "env", "cwd", "url", "headers")
# Other programs' fields, so that one file can serve them too.
_FOREIGN = ("description", "disabled", "autoApprove", "alwaysAllow", "timeout")


class BadServerConfig(ValueError):
    """The file is wrong. The message names the field and never shows its value."""


class _Entry(Strict):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, hide_input_in_errors=True)

    @field_validator("pattern", "lead_pattern", check_fields=False)
    @classmethod
    def _has_one_group(cls, pattern: re.Pattern[str] | None) -> re.Pattern[str] | None:
        if pattern and pattern.groups != 1:
            raise ValueError("needs exactly one group in parentheses")
        return pattern and re.compile(pattern.pattern, re.MULTILINE)


class Lookup(_Entry):
    """A first call, which finds the value of one of the search's arguments."""

    tool: str
    query_arguments: tuple[str, ...]
    subject_arguments: tuple[str, ...] = ()
    """These get the subject of the search, or else the query."""
    pattern: re.Pattern[str]
    into: str


class ServerConfig(_Entry):
    type: Literal["stdio", "http", "streamable-http", "streamableHttp", "sse"] | None = None
    command: str | None = None
    args: tuple[str, ...] = Field((), repr=False)
    env: dict[str, SecretStr] = Field(default_factory=dict)
    cwd: Path | None = None
    url: SecretStr | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    allowed_tools: Annotated[tuple[str, ...], Field(min_length=1)]
    search_tool: str | None = None
    query_argument: str | None = None
    arguments: dict[str, JsonValue] = Field(default_factory=dict, repr=False)
    lookup: Lookup | None = None
    returns: Literal["documents", "leads"] | None = None
    lead_pattern: re.Pattern[str] | None = None
    nothing_pattern: re.Pattern[str] | None = None
    """Matches a reply which says that nothing was found."""
    cost_usd: Decimal = Field(Decimal(0), alias="costPerCallUsd", ge=0)
    """The most that one search can cost, its lookup included."""
    timeout_s: float = Field(60.0, gt=0)
    secrets: tuple[SecretStr, ...] = ()
    """What `${VAR}` put into any field."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        if self.url and not re.fullmatch(r"https?://[^\s/]\S*", self.url.get_secret_value()):
            raise ValueError("url: must be an http:// or https:// address")
        for name, value in self.headers.items():
            if not re.fullmatch(r"[ -~]*", value.get_secret_value()):
                raise ValueError(f"headers.{name}: must be ASCII text on one line")
        for tool in (self.search_tool, self.lookup and self.lookup.tool):
            if tool and tool not in self.allowed_tools:
                raise ValueError(f"allowedTools: must include {tool}, which the search calls")
        return self

    def redact(self, text: str) -> str:
        known = [*self.secrets, *self.env.values(), *self.headers.values(), *filter(None, [self.url])]
        values = [each.get_secret_value() for each in known] + list(self.args)
        words = {word for value in values for word in (value, *re.split(r"[\s=&]", value)) if len(word) >= 6}
        for word in sorted(words, key=len, reverse=True):
            text = text.replace(word, "***")
        return text


def load_servers(path: str | Path, environ: Mapping[str, str] = os.environ) -> dict[str, ServerConfig]:
    """Read the operator's file of servers. Raises `BadServerConfig`."""
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise BadServerConfig(f"{path}: {error.strerror}; check COPYDESK_MCP_CONFIG") from None
    except json.JSONDecodeError as error:
        raise BadServerConfig(f"{path}: line {error.lineno} is not valid JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise BadServerConfig(f"{path}: save the file as UTF-8") from None
    entries = content.get("mcpServers") if isinstance(content, dict) else None
    if not isinstance(entries, dict):
        raise BadServerConfig(f"{path}: needs an object named mcpServers")
    servers = {}
    for name, entry in entries.items():
        try:
            if not isinstance(entry, dict):
                raise BadServerConfig("must be an object")
            if entry.get("disabled") is True:
                continue
            if not re.fullmatch(NAME_PATTERN, name):
                raise BadServerConfig("a server's name takes up to 64 letters, digits, - and _")
            servers[name] = _server(entry, environ)
        except (BadServerConfig, ValidationError) as error:
            problem = explain(error) if isinstance(error, ValidationError) else error
            raise BadServerConfig(f"{path}: mcpServers.{name}: {problem}") from None
    return servers


def _server(entry: dict[str, Any], environ: Mapping[str, str]) -> ServerConfig:
    fields = _with_preset({key: value for key, value in entry.items() if key not in _FOREIGN})
    secrets: list[str] = []

    def variable(match: re.Match[str], field: str) -> str:
        name, default = match.groups()
        if name.upper().startswith(_MODEL_CREDENTIALS):
            raise BadServerConfig(f"{field}: {name} is a model credential, which no MCP server is given")
        if value := environ.get(name):
            secrets.append(value)
            return value
        if default is None:
            raise BadServerConfig(f"{field}: the variable {name} is not set")
        return str(default)

    def expand(value: object, field: str) -> object:
        if isinstance(value, dict):
            return {key: expand(each, f"{field}.{key}") for key, each in value.items()}
        if isinstance(value, list):
            return [expand(each, f"{field}.{at}") for at, each in enumerate(value)]
        if isinstance(value, int | float):
            return json.dumps(value)
        return _VARIABLE.sub(lambda match: variable(match, field), value) if isinstance(value, str) else value

    expanded = {key: expand(value, key) if key in _EXPANDED else value for key, value in fields.items()}
    return ServerConfig.model_validate({**expanded, "secrets": secrets})


def _with_preset(entry: dict[str, Any]) -> dict[str, Any]:
    name = entry.pop("preset", None)
    if name is None:
        return entry
    presets = yaml.safe_load(files(__package__).joinpath("presets.yaml").read_text("utf-8"))
    if not isinstance(name, str) or name not in presets:
        raise BadServerConfig(f"preset: must be one of {', '.join(presets)}")
    replaced = ("command", "args", "env") if "url" in entry else ("args",) if "command" in entry else ()
    preset = {key: value for key, value in presets[name].items() if key not in replaced}
    for key in ("env", "arguments"):
        if isinstance(entry.get(key), dict):
            entry[key] = preset.get(key, {}) | entry[key]
    return preset | entry
