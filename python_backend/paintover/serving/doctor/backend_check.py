"""A line of `paintover doctor`, and its check of a running backend."""

import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from paintover.wire import messages as m
from paintover.wire.addresses import TOKEN_SETTING, endpoint_of, token_from_environment
from paintover.wire.client_socket import ClientSocket
from paintover.wire.headers import check_protocol, dump, parse_answer
from paintover.wire.release import release

WAIT_S = 5.0


@dataclass(frozen=True)
class Diagnosis:
    name: str
    state: Literal["ok", "absent", "FAILED"]
    detail: str
    fix: str | None = None

    def __str__(self) -> str:
        text = self.detail + (f". Fix: {self.fix}" if self.fix else "")
        return f"{self.state:8}{self.name:13} {''.join(filter(str.isprintable, text))}"


def _greeting(address: str) -> tuple[m.ToClient | None, float | None]:
    """The answer to a hello, and the time of a ping, which a backend answers even while its painter is busy."""
    link, ping_ms = ClientSocket(address), None
    try:
        link.send([dump(m.Hello(protocol=m.PROTOCOL, client="doctor", token=token_from_environment()))])
        sent = time.monotonic()
        link.send([dump(m.Ping())])
        while parts := link.receive(sent + WAIT_S):
            if isinstance(answer := parse_answer(parts[0]), m.Welcome | m.Error):
                return answer, ping_ms
            ping_ms = ping_ms or 1000 * (time.monotonic() - sent)
        return None, ping_ms
    finally:
        link.close(dump(m.Bye()))


def backend_lines(asked: str | None) -> Iterator[Diagnosis]:
    """A backend need not be running, unless one was `asked` about."""
    endpoint = endpoint_of(asked or m.DEFAULT_ADDRESS, m.DEFAULT_ADDRESS)
    address = f"tcp://{endpoint}"
    try:
        socket.create_connection((endpoint.host, endpoint.port), WAIT_S).close()
    except OSError as error:
        fix = "Start one with `paintover serve`" + (", and check any tunnel or firewall." if asked else ".")
        yield Diagnosis(
            "backend", "FAILED" if asked else "absent", f"none at {address} ({error.strerror or error})", fix
        )
        return
    answer, ping_ms = _greeting(address)
    if isinstance(answer, m.Welcome):
        check_protocol(answer.protocol)
        reach = "" if ping_ms is None else f", answering in {ping_ms:.0f} ms"
        yield Diagnosis("backend", "ok", f"{answer.renderer} at {address}{reach}")
        if answer.version == release():
            yield Diagnosis("version", "ok", f"the backend is {release()} too, with protocol {answer.protocol}")
        else:
            detail = f"the backend is {answer.version or 'older'} and this is {release()}, which can still talk"
            yield Diagnosis("version", "absent", detail, "Upgrade the older one, and restart the backend.")
    elif isinstance(answer, m.Error):
        fixes = {
            "token": f"Set {TOKEN_SETTING} here to the backend's.",
            "protocol": "Install the same release of Paintover on both machines.",
            "busy": "Close one of its sessions.",
        }
        detail = f"{address} refuses: {answer.message[:300].partition('. ')[0].rstrip('.')}"
        yield Diagnosis(
            "backend",
            "FAILED",
            detail,
            fixes.get(answer.code, answer.message[:300].partition(". ")[2] or "Restart it."),
        )
    elif ping_ms is not None:
        detail = f"{address} answers, but its painter was too busy to open a session in {WAIT_S:g} s"
        yield Diagnosis("backend", "FAILED", detail, "Wait for its chunk to finish, or restart it.")
    else:
        detail = f"something listens at {address}, but does not answer as Paintover"
        yield Diagnosis(
            "backend", "FAILED", detail, "Start the backend behind the tunnel, or free the port, or check the address."
        )
