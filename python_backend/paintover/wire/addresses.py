"""Where a backend may listen, and the token that guards every address but loopback."""

import hmac
import ipaddress
import os
import socket
from dataclasses import dataclass, replace

from paintover.core.errors import PaintoverError

TOKEN_SETTING = "PAINTOVER_TOKEN"
_LONGEST_TOKEN = 256


@dataclass(frozen=True)
class Endpoint:
    """Port 0 stands for any free one."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    @property
    def from_here(self) -> "Endpoint":
        """How this machine reaches it."""
        return replace(self, host={"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host))


def endpoint_of(address: str, example: str) -> Endpoint:
    """`address` must have the scheme of `example`."""
    scheme, _, place = address.strip().rstrip("/").partition("://")
    host, _, port = place.rpartition(":")
    valid_port = port == "*" or (port.isdecimal() and len(port) <= 5 and int(port) < 65536)
    if scheme != example.partition("://")[0] or not host.strip("[]") or not valid_port:
        raise PaintoverError(f"{address!r} is not an address. Write it as {example}.")
    host = {"localhost": "127.0.0.1", "*": "0.0.0.0"}.get(host, host.strip("[]"))
    return Endpoint(host, 0 if port == "*" else int(port))


def checked_endpoint(address: str, example: str, token: str | None) -> Endpoint:
    """The place to listen at. Anything but loopback needs a token."""
    endpoint = endpoint_of(address, example)
    if not endpoint.is_loopback and not token:
        raise PaintoverError(f"{address} can be reached from other machines, so it needs a token. Set {TOKEN_SETTING}.")
    return endpoint


def listen(endpoint: Endpoint, option: str) -> socket.socket:
    """A listening socket. `option` is how the user chooses another address."""
    family = socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET
    both = endpoint.host == "::" and socket.has_dualstack_ipv6()
    try:
        return socket.create_server((endpoint.host, endpoint.port), family=family, dualstack_ipv6=both)
    except (OSError, UnicodeError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or "it is no host name").partition(" (while")[0]
        raise PaintoverError(
            f"Cannot listen on {endpoint} ({cause}). Stop what is using it, or pass another {option}."
        ) from None


def bound_to(listener: socket.socket) -> Endpoint:
    return Endpoint(*listener.getsockname()[:2])


def token_from_environment() -> str | None:
    token = os.environ.get(TOKEN_SETTING) or None
    if token and (len(token) > _LONGEST_TOKEN or not token.isprintable() or token != token.strip()):
        raise PaintoverError(
            f"{TOKEN_SETTING} must be one line of at most {_LONGEST_TOKEN} characters, with no space at either end. "
            "Set it again."
        )
    return token


def same_secret(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())


ANY_LOCAL_PORT = "tcp://127.0.0.1:*"
