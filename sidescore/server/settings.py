"""The `server:` section of the config."""

import ipaddress
from typing import Annotated, Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from sampler.settings import Settings


class Endpoint(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Endpoint":
        try:
            parts = urlsplit(f"//{text}")
            if parts.hostname and parts.port is not None and parts.netloc == text:
                return cls(parts.hostname, parts.port)
        except ValueError:
            pass
        raise ValueError("should be HOST:PORT, such as 127.0.0.1:4318")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


HostPort = Annotated[str, AfterValidator(lambda text: str(Endpoint.parse(text)))]
Token = Annotated[SecretStr, Field(min_length=1)]
_Off = BeforeValidator(lambda value: False if str(value).lower() == "false" else value)


class ServerSettings(Settings):
    http: HostPort = "127.0.0.1:4318"
    """For OTLP over HTTP, /metrics and the API."""
    grpc: HostPort = "127.0.0.1:4317"
    """For OTLP over gRPC."""
    token: Token | None = None
    """Guards all but intake, /metrics and the health checks. Required off loopback."""
    intake_token: Annotated[Token | Literal[False] | None, _Off] = None
    """Guards intake. Off loopback it is required, or `false` to take traces from anyone."""
    max_request_mib: int = Field(default=64, ge=1, le=1024)
    """The largest request, after decompression."""
