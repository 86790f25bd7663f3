"""The `kafka:` section of the config."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr

from sampler.settings import ConfigPath, Settings

Names = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(lambda v: [n.strip() for n in v.split(",")] if isinstance(v, str) else v),
]


class TlsSettings(Settings):
    ca_file: ConfigPath | None = None
    """The authority that signed the brokers' certificates, if the system does not trust it."""
    cert_file: ConfigPath | None = None
    """A client certificate."""
    key_file: ConfigPath | None = None
    """Its private key."""


class SaslSettings(Settings):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """How to sign in."""
    username: str
    """The account's name."""
    password: SecretStr
    """Best set as SIDESCORE_KAFKA__SASL__PASSWORD."""


class KafkaSettings(Settings):
    brokers: Names
    """Addresses, as host:port."""
    topics: Names = ["otlp_spans", "otlp_logs"]
    """Topics of spans or logs, in the Collector's otlp_proto or otlp_json."""
    group: str = "sidescore"
    """The consumer group."""
    start: Literal["earliest", "latest"] = "earliest"
    """Where a new group begins."""
    tls: Annotated[TlsSettings | None, BeforeValidator(lambda v: _switched(v))] = None
    """`true` turns TLS on with the system's authorities."""
    sasl: SaslSettings | None = None
    """Credentials."""

    def client_options(self) -> dict[str, Any]:
        """How kafka-python reaches the brokers."""
        protocol = ("SASL_" if self.sasl else "") + ("SSL" if self.tls else "PLAINTEXT")
        options: dict[str, Any] = {"bootstrap_servers": self.brokers, "security_protocol": protocol}
        for name, path in self.tls or ():
            options[f"ssl_{name.replace('_', '')}"] = path and str(path)
        if self.sasl:
            options["sasl_mechanism"] = self.sasl.mechanism
            options["sasl_plain_username"] = self.sasl.username
            options["sasl_plain_password"] = self.sasl.password.get_secret_value()
        return options


def _switched(value: object) -> object:
    return {"true": {}, "false": None}.get(str(value).lower(), value)
