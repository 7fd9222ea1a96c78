"""Every setting, read from `CHESSBOARD_*` variables and validated once."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import (
    BeforeValidator,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from infra.errors import UserError

PREFIX = "CHESSBOARD_"

_HOST = r"(\[[\w:.%]+\]|[\w.%-]*)(:\d{1,5})?"
_OPTION = r"\w+=[^&#]*"
_DSN = re.compile(
    rf"postgres(ql)?://([^@/?#\[\]]*@)?{_HOST}(,{_HOST})*(/[^@?#]*)?(\?{_OPTION}(&{_OPTION})*)?"
)

Seconds = Annotated[float, Field(ge=0, le=365 * 86_400)]
Period = Annotated[Seconds, Field(gt=0)]
Days = Annotated[int, Field(ge=1, le=36_500)]
CommaSeparated = BeforeValidator(lambda text: text.split(",") if isinstance(text, str) else text)
Versions = Annotated[
    tuple[Annotated[int, Field(ge=1, le=2)], ...], NoDecode, CommaSeparated, Field(min_length=1)
]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    postgres_dsn: SecretStr = SecretStr("")
    kafka_bootstrap: str = ""
    home: Path = Field(default_factory=lambda: user_data_path("pin-chessboard"))

    kafka_prefix: str = Field(default="", pattern=r"^[A-Za-z0-9._-]{0,100}$")
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = (
        "PLAIN"
    )
    kafka_sasl_username: str | None = None
    kafka_sasl_password: SecretStr = SecretStr("")
    kafka_oauth_token_url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    kafka_oauth_scope: str | None = None
    kafka_oauth_extensions: str | None = Field(
        default=None, pattern=r"^[A-Za-z]+=[!-+\--~]+(, *[A-Za-z]+=[!-+\--~]+)*$"
    )
    kafka_ssl_cafile: FilePath | None = None
    kafka_ssl_certfile: FilePath | None = None
    kafka_ssl_keyfile: FilePath | None = None

    layout: str = "pin"
    output_layout: str = "pin"
    shadow: bool = False

    http_host: str = "127.0.0.1"
    http_port: int = Field(default=8700, ge=0, le=65_535)
    console_token: SecretStr = SecretStr("")
    api_host: str = "127.0.0.1"
    api_port: int = Field(default=8701, ge=0, le=65_535)
    log_level: Literal["info", "warning", "error"] = "info"

    ray_dashboard: bool = True
    shards: int | None = Field(default=None, ge=1, le=256)
    ingests: int = Field(default=1, ge=1, le=64)
    max_live_objects: int = Field(default=10_000, ge=1)
    idle_eviction_s: Period = 600

    ordering: Literal["event-time", "arrival"] = "event-time"
    ordering_wait_s: Seconds = 2
    max_clock_lead_s: Seconds = 300
    clock_skew_s: Seconds = 5
    not_found_backoff_s: Annotated[
        tuple[Seconds, ...], NoDecode, CommaSeparated, Field(min_length=1)
    ] = (30, 60, 120, 240, 480, 960)
    sweep_interval_s: Period = 30
    sweep_grace_s: Seconds = 300
    sweep_silence_s: Seconds = 21_600

    deal_stage_versions: Versions = (1,)
    document_status_versions: Versions = (1,)
    document_permissions: bool = True

    inbox_retention_days: Days = 30
    history_retention_days: Days = 365

    @field_validator("postgres_dsn")
    @classmethod
    def _is_a_url(cls, dsn: SecretStr) -> SecretStr:
        # asyncpg quotes the part that it cannot parse, which is then a piece of the password.
        if dsn and not _DSN.fullmatch(dsn.get_secret_value()):
            raise ValueError(
                "expected postgresql://user:password@host:port/database?name=value, "
                "with any of @ / ? # [ ] in the password percent-encoded"
            )
        return dsn

    @model_validator(mode="after")
    def _sasl_has_credentials(self) -> Self:
        if not self.kafka_security_protocol.startswith("SASL"):
            return self
        if not (self.kafka_sasl_username and self.kafka_sasl_password):
            raise ValueError(
                f"SASL needs {PREFIX}KAFKA_SASL_USERNAME and {PREFIX}KAFKA_SASL_PASSWORD"
            )
        if self.kafka_sasl_mechanism == "OAUTHBEARER" and not self.kafka_oauth_token_url:
            raise ValueError(f"OAUTHBEARER needs {PREFIX}KAFKA_OAUTH_TOKEN_URL")
        return self


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Not the error's own text: that repeats the value, which may be a secret.
        problems = (
            "".join(f"{PREFIX}{str(name).upper()}: " for name in problem["loc"][:1])
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        )
        raise UserError("; ".join(problems)) from None
