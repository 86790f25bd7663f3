"""Who may call the sidecar."""

import secrets
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.requests import Request

from sampler.errors import UserError
from sidescore.server.settings import Endpoint, ServerSettings, is_loopback


class Guard:
    def __init__(self, settings: ServerSettings) -> None:
        self.command_token = secrets.token_urlsafe(32)
        """For commands on this machine, which read it from the data folder."""
        self._token = settings.token and settings.token.get_secret_value()
        self._intake_token = settings.intake_token and settings.intake_token.get_secret_value()
        exposed = [
            a for a in (settings.http, settings.grpc) if not is_loopback(Endpoint.parse(a).host)
        ]
        if settings.http in exposed and not self._token:
            raise UserError(
                f"{settings.http} is open to other machines: set SIDESCORE_SERVER__TOKEN"
            )
        if exposed and self._intake_token is None:
            raise UserError(
                f"{exposed[0]} is open to other machines: set SIDESCORE_SERVER__INTAKE_TOKEN to a "
                "token, or to false to take traces from anyone"
            )

    def allows_intake(self, authorization: str | None) -> bool:
        return not self._intake_token or _bears(authorization, self._intake_token)

    def allows(self, request: Request) -> bool:
        authorization = request.headers.get("authorization")
        if _bears(authorization, self.command_token):
            return True
        if self._token:
            return _bears(authorization, self._token)
        # With no token, a web page must not get in, from its origin or by pointing its name here.
        host = request.headers.get("host", "")
        try:
            is_local = is_loopback(urlsplit(f"//{host}").hostname or "")
        except ValueError:
            return False
        return is_local and request.headers.get("origin") in (None, f"http://{host}")


def _bears(authorization: str | None, token: str) -> bool:
    scheme, _, given = (authorization or "").partition(" ")
    return scheme.lower() == "bearer" and compare_digest(given.strip().encode(), token.encode())
