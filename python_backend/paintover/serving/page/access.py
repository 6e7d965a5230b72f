"""Who may use the page. Any site that the user visits can send requests to a loopback port, so loopback is not enough.

The Host check stops a site that points its own name at this machine. The Origin check stops any other.
"""

import hmac
import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from paintover.wire.addresses import TOKEN_SETTING, Endpoint, same_secret

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def error_response(status: int, text: str, field: str | None = None) -> web.Response:
    return web.json_response({"error": text, "field": field}, status=status)


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


class AccessControl:
    """With a token, everything but the page's own files needs it: as a bearer, or as the cookie that a login sets."""

    def __init__(self, endpoint: Endpoint, token: str | None, names: Iterable[str] = ()) -> None:
        self._token, self._is_loopback = token, endpoint.is_loopback
        own = () if endpoint.is_loopback else (endpoint.host, socket.gethostname(), f"{socket.gethostname()}.local")
        self._names = {name.lower() for name in ("localhost", *own, *names)}
        # A browser sends a cookie to every port of a host, so this one does not give the token away.
        self._cookie = f"paintover-{endpoint.port}"
        self._cookie_value = hmac.new((token or "").encode(), b"paintover page", "sha256").hexdigest()

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
        if not self._is_allowed_host(host):
            return error_response(
                403, "The page does not answer to this host name. Use its address, or add --page-name."
            )
        protected = request.path.startswith("/api/") or request.path == "/metrics"
        bearer = self._token and same_secret(request.headers.get("Authorization"), f"Bearer {self._token}")
        acts = request.method not in ("GET", "HEAD") or "Upgrade" in request.headers
        foreign = protected and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if foreign or (origin not in (f"http://{host}", f"https://{host}") and (origin or (acts and not bearer))):
            return error_response(403, "This request did not come from the page. Open the page itself.")
        if (
            protected
            and self._token
            and not (bearer or same_secret(request.cookies.get(self._cookie), self._cookie_value))
        ):
            return error_response(401, f"This backend needs its token. Give the value of its {TOKEN_SETTING}.")
        return await handler(request)

    async def log_in(self, request: web.Request) -> web.Response:
        if self._token and not same_secret((await request.read()).decode(errors="replace").strip(), self._token):
            return error_response(401, f"That is not the token. Give the value of the backend's {TOKEN_SETTING}.")
        response = web.json_response({})
        secure = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(self._cookie, self._cookie_value, httponly=True, samesite="Strict", secure=secure or None)
        return response

    def _is_allowed_host(self, host: str) -> bool:
        """Any port will do, since a tunnel may change it."""
        try:
            name = (urlsplit(f"//{host}").hostname or "") if "@" not in host else ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or not self._is_loopback
        except ValueError:
            return False
