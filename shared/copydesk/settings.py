"""Settings: `COPYDESK_*` variables, or a `.env` file in the working folder."""

import os
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    Field,
    FilePath,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from copydesk.contracts.base import Name
from copydesk.providers import missing_credentials

_Dollars = Annotated[Decimal, Field(ge=0)]


class Price(BaseModel):
    """US dollars for a million tokens. A cache price that is left out is the input price."""

    input: _Dollars
    output: _Dollars
    cache_read: _Dollars | None = None
    cache_write: _Dollars | None = None
    web_search: _Dollars = Decimal("0.01")
    """For one search."""


def _data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "copydesk"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="COPYDESK_", env_file=".env", env_ignore_empty=True, extra="ignore"
    )

    nats_url: SecretStr | None = None
    nats_user: Name | None = None
    nats_password: SecretStr | None = None
    nats_ca: FilePath | None = None
    nats_cert: FilePath | None = None
    nats_cert_key: FilePath | None = None
    nats_replicas: Annotated[int, Field(ge=1, le=5)] = 1
    data_dir: Path = Field(default_factory=_data_home)
    pipelines_dir: Path | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    monitor_host: str = "127.0.0.1"
    monitor_port: Annotated[int, Field(ge=0, le=65_535)] = 0
    """For one service's health checks and metrics. 0 serves none."""
    otlp_url: HttpUrl | None = None

    editor_model: str = "claude-sonnet-5-5"
    checker_model: str = "claude-opus-5-5"
    panel_model: str | None = None
    editor_fallback_model: str | None = None
    checker_fallback_model: str | None = None
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    editor_max_tokens: PositiveInt = 24_000
    checker_max_tokens: PositiveInt = 16_000
    evidence_chars: Annotated[int, Field(ge=2_000)] = 48_000
    judge_batch: PositiveInt = 80
    test_judge: bool = True
    max_turns: Annotated[int, Field(ge=1, le=10)] = 10
    agent_lookups: bool = True
    agent_timeout_s: PositiveFloat = 300
    stream_idle_s: PositiveFloat = 120
    nli_model: str | None = None

    run_budget_usd: Annotated[Decimal, Field(gt=0)] = Decimal(10)
    max_run_budget_usd: Annotated[Decimal, Field(gt=0)] | None = None
    daily_budget_usd: _Dollars = Decimal(100)
    max_open_holds: PositiveInt = 6
    rate_limit_pause_s: PositiveFloat = 10
    prices: dict[str, Price] = Field(default_factory=dict)

    worker_group: str = ""
    """Set by a command for the services that it starts. See `bus.groups`."""
    keep_replies: bool = False
    """Keep a task's stored model replies and lookups after it has its result."""
    slots: PositiveInt = 4
    ack_wait_s: PositiveFloat = 10
    retry_base_s: PositiveFloat = 10
    service_patience_s: PositiveFloat = 30
    shutdown_grace_s: PositiveFloat = 20

    cache_dir: Path | None = None
    cache_mb: Annotated[int, Field(ge=0)] = 4_096
    semantic_model: str | None = None
    """A name, a folder or `off`. By default a small model, if the `semantic` extra is installed."""

    collections: dict[str, Path] = Field(default_factory=dict)
    allow_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    host_interval_s: Annotated[float, Field(ge=0)] = 1
    contact: Annotated[str, Field(pattern=r"^([!-~]+@[!-~]+)?$")] = ""
    """An e-mail address for the user agent, without which some sites refuse a robot."""
    fetch_proxy: Annotated[str | None, Field(pattern=r"^https?://\S+$", repr=False)] = None
    """An HTTP proxy through which pages are fetched."""
    searxng_url: str | None = None
    search_model: str = "claude-haiku-5-5"
    chromium: str | None = None
    mcp_config: Path | None = None

    @property
    def budget_ceiling_usd(self) -> Decimal:
        """The most that anyone can give one run: the setting, or else the daily cap or the default budget."""
        return self.max_run_budget_usd or max(self.daily_budget_usd, self.run_budget_usd)

    @property
    def cache_folder(self) -> Path:
        return self.cache_dir or self.data_dir / "cache"

    @field_validator("allow_hosts", mode="before")
    @classmethod
    def _comma_separated(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    def fallback_of(self, role: str) -> str | None:
        """The model to ask when this role's model refuses. There is a default only for the default models."""
        usual = self.editor_model == type(self).model_fields["editor_model"].default
        editors = self.editor_fallback_model or ("claude-sonnet-5" if usual else None)
        if role == "editor":
            return editors
        usual = self.checker_model == type(self).model_fields["checker_model"].default
        judges = self.checker_fallback_model or ("claude-opus-4-8" if usual else None)
        return None if judges in (self.editor_model, editors) else judges

    def models_of(self, service: str) -> tuple[str, ...]:
        """The models that a service calls, unless a pipeline names another."""
        models: dict[str, list[str | None]] = {
            "editor": [self.editor_model],
            "checker": [self.checker_model, self.model_of_the_panel],
            "librarian": [None if self.searxng_url else self.search_model],
        }
        return tuple(dict.fromkeys(filter(None, models.get(service, ()))))

    def missing_credentials(self, *services: str) -> str:
        """Say which key these services lack. Empty if they lack none."""
        return missing_credentials(*(model for service in services for model in self.models_of(service)))

    @property
    def words_an_answer(self) -> int:
        """How much of a report one answer of the editor holds, with its marks and the thinking before it."""
        return self.editor_max_tokens // 4

    def time_for(self, max_tokens: int) -> float:
        """The time limit for one request: the setting, or else what Anthropic's client would allow."""
        if "agent_timeout_s" in self.model_fields_set:
            return self.agent_timeout_s
        return max(self.agent_timeout_s, 3_600 * max_tokens / 128_000)

    @property
    def model_of_the_panel(self) -> str:
        """The model for the style checks: a cheap one, or the checker's if that was changed.

        An endpoint may serve only that one.
        """
        named = self.checker_model != type(self).model_fields["checker_model"].default
        return self.panel_model or (self.checker_model if named else "claude-haiku-5-5")
