"""Settings, from `BROKER_*` variables, and the secrets generated into the data folder."""

import os
import secrets
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import AfterValidator, Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from broker.base.errors import SetupError
from broker.base.names import LABEL, NODE_ID
from broker.base.schema import PositiveSeconds, Seconds, explain
from broker.config.gates import Gates
from broker.domain.money import Currency
from broker.telemetry import logs

NodeId = Annotated[str, Field(pattern=NODE_ID)]
Interval = Annotated[float, Field(gt=0, le=86400)]

DATABASE_FILE = "broker.db"
MIN_TOKEN_SECONDS = 600
"""Kubernetes grants no shorter token."""


def _https(url: str) -> str:
    if not url.startswith("https://"):
        raise ValueError("must start with https://, since buyers send their tokens there")
    return url


def _trimmed(secret: SecretStr | None) -> SecretStr | None:
    """A Kubernetes Secret that was made from a file keeps the file's last line break."""
    return (secret and SecretStr(secret.get_secret_value().strip())) or None


Secret = Annotated[SecretStr | None, AfterValidator(_trimmed)]


def _known_gates(setting: str) -> str:
    Gates(setting)
    return setting


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BROKER_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("broker"))
    database_url: Secret = None
    node_id: NodeId | None = None
    domain: str = "fluidos.eu"
    admin_token: Secret = None
    secret_key: Secret = None
    metrics_token: Secret = None
    public_url: str = "http://127.0.0.1:8080"
    tls_cert: Path | None = None
    tls_key: Path | None = None
    cluster_url: Annotated[str, AfterValidator(_https)] | None = None
    cluster_ca_file: FilePath | None = None
    namespace: Annotated[str, Field(pattern=LABEL)] = "fluidos"
    feature_gates: Annotated[str, AfterValidator(_known_gates)] = ""
    node_share: str = "100"
    node_price: str | None = None
    country: str | None = None
    city: str | None = None
    currency: Currency = "EUR"
    rear_anonymous: Literal["off", "read", "trade"] = "off"
    max_hold_seconds: PositiveSeconds = 3600
    max_contract_seconds: Seconds = 0
    end_warning_seconds: PositiveSeconds = 3600
    peer_timeout_seconds: Interval = 5
    refresh_seconds: Interval = 5
    peer_check_seconds: Interval = 60
    handover: bool = True
    pod_security: Literal["baseline", "restricted"] = "baseline"
    token_seconds: Annotated[int, Field(ge=MIN_TOKEN_SECONDS, le=86400)] = 3600
    # Well inside half of the shortest token's life, so that both sides refresh it in time.
    handover_check_seconds: Annotated[float, Field(gt=0, le=120)] = 30
    handover_timeout_seconds: Interval = 300
    retention_days: Annotated[int, Field(ge=1, le=36500)] = 30
    event_retention_days: Annotated[int, Field(ge=1, le=36500)] = 90
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: logs.Format = "auto"

    @classmethod
    def load(cls) -> "Settings":
        try:
            return cls()
        except ValidationError as error:
            faults = [{**fault, "loc": [f"BROKER_{fault['loc'][0]}".upper()]} for fault in error.errors()]
            raise SetupError(explain(faults).detail) from None

    @property
    def gates(self) -> Gates:
        return Gates(self.feature_gates)

    @property
    def scheme(self) -> str:
        return "https" if self.tls_cert else "http"

    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self._folder() / DATABASE_FILE}"

    def secret(self, name: Literal["admin_token", "secret_key"]) -> str:
        """The configured secret, or else the one in the data folder, made on first use."""
        configured: SecretStr | None = getattr(self, name)
        if configured:
            return configured.get_secret_value()
        path = self.secret_file(name)
        try:
            if not path.exists():
                _create_once(self._folder(), path, secrets.token_urlsafe(32))
            stored = path.read_text().strip()
        except OSError as error:
            raise SetupError(f"Cannot use {path}: {error.strerror}. Set BROKER_{name.upper()}.") from None
        if not stored:
            raise SetupError(f"{path} is empty. Restore it, or set BROKER_{name.upper()}.")
        return stored

    def secret_file(self, name: Literal["admin_token", "secret_key"]) -> Path:
        return self.data_dir / name.replace("_", "-")

    @property
    def url_file(self) -> Path:
        """Where `broker serve` leaves its address for the command line."""
        return self.data_dir / "url"

    @property
    def cert_path_file(self) -> Path:
        """Where `broker serve` leaves the path of its certificate for the command line."""
        return self.data_dir / "cert-path"

    def _folder(self) -> Path:
        try:
            self.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise SetupError(f"Cannot use BROKER_DATA_DIR {self.data_dir}: {error.strerror}.") from None
        return self.data_dir


def _create_once(folder: Path, path: Path, text: str) -> None:
    """Several processes may start at once. Linking a finished file lets exactly one of them win."""
    with tempfile.NamedTemporaryFile("w", dir=folder) as draft:  # created with mode 0600
        draft.write(text + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
