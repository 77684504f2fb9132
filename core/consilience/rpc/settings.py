"""How a service is configured: by CONSILIENCE_* variables, which `consilience serve` sets from its options."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from consilience.addresses import DEFAULT_PORT, LOOPBACK, MAX_PORT, is_loopback, join
from consilience.credentials import Credentials, read_key_pair, read_tokens
from consilience.errors import InvalidInputError
from consilience.methods import Runtime

SERVICES = ("ensemble", "kge", "paths", "rephetio")
"""In the order of their ports. Each one's metrics are `len(SERVICES)` ports above its own."""

PREFIX = "CONSILIENCE_"


def default_port(service: str, first: int = DEFAULT_PORT) -> int:
    return first and first + SERVICES.index(service)


class ServiceSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    bundle: Path
    host: str = LOOPBACK
    allow_unauthenticated: bool = False
    port: int | None = Field(default=None, ge=0, le=MAX_PORT)
    metrics_port: int | None = Field(default=None, ge=0, le=MAX_PORT)
    health_port: int | None = Field(default=None, ge=1, le=MAX_PORT)
    """Serves nothing but health, without TLS or a token, for probes that can use neither."""
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] | None = None
    supervised: bool = False
    """Announce the ports on standard output, and stop when standard input closes."""

    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    """Callers must show a certificate from this authority."""
    token_file: Path | None = None

    concurrency: int | None = Field(default=None, ge=1, le=1024)
    queue: NonNegativeInt = 256
    connection_seconds: float = Field(default=60, ge=0.1, le=1e6)
    drain_delay_seconds: float = Field(default=0, ge=0, le=3600)
    drain_seconds: float = Field(default=10, ge=0, le=3600)

    device: Literal["auto", "cpu", "cuda"] = "auto"
    redis_url: str | None = Field(default=None, repr=False)
    redis_password: str | None = Field(default=None, repr=False)
    cache_seconds: PositiveInt = Runtime.cache_seconds
    cache_bytes: PositiveInt = Runtime.cache_bytes
    ray_address: str = "local"

    kge_address: str | None = None
    paths_address: str | None = None
    rephetio_address: str | None = None
    backend_seconds: PositiveFloat = 20.0
    backend_token_file: Path | None = None
    """Its first token is shown to the backends. Default: `token_file`."""
    tls_ca: Path | None = None
    """The authority of the backends' certificates."""
    tls_name: str | None = None
    """The name in them, where that is not the one in their addresses."""

    @classmethod
    def load(cls, **given: Any) -> Self:
        """From the environment, overridden by whatever is given and not None."""
        try:
            settings = cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            raise InvalidInputError(f"{name} ({PREFIX}{name.upper()}): {problem['msg']}") from None
        if settings.tls_client_ca and not settings.tls_cert:
            raise InvalidInputError(f"{PREFIX}TLS_CLIENT_CA needs TLS: set {PREFIX}TLS_CERT and {PREFIX}TLS_KEY")
        read_key_pair(settings.tls_cert, settings.tls_key)
        guarded = settings.tls_cert and (settings.token_file or settings.tls_client_ca)
        if not is_loopback(settings.host) and not guarded and not settings.allow_unauthenticated:
            raise InvalidInputError(
                f"listening on {settings.host} would let anyone who reaches it call the service; set a TLS certificate "
                "together with a token file or a client authority, or confirm with --allow-unauthenticated"
            )
        return settings

    def ports(self, service: str) -> tuple[int, int]:
        """A service's gRPC and metrics ports; 0 asks for any free one."""
        port = default_port(service) if self.port is None else self.port
        return port, (port and port + len(SERVICES)) if self.metrics_port is None else self.metrics_port

    def backend_address(self, backend: str) -> str:
        """Where the ensemble finds a backend: as set, or else on loopback at its place above the ensemble's port."""
        return getattr(self, f"{backend}_address") or join(LOOPBACK, default_port(backend, self.port or DEFAULT_PORT))

    def backend_credentials(self) -> Credentials:
        """The ensemble shows the backends its own certificate."""
        tokens = self.backend_token_file or self.token_file
        return Credentials(
            self.tls_ca, self.tls_cert, self.tls_key, read_tokens(tokens)[0] if tokens else None, self.tls_name
        )

    def environment(self) -> dict[str, str]:
        """The variables that give another process these settings."""
        return {PREFIX + name.upper(): "" if value is None else str(value) for name, value in self}

    def runtime(self) -> Runtime:
        return Runtime(
            device=None if self.device == "cpu" else self.device,
            redis_url=self.redis_url,
            redis_password=self.redis_password,
            cache_seconds=self.cache_seconds,
            cache_bytes=self.cache_bytes,
            ray_address=self.ray_address,
        )
