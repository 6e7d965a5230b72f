"""What the backend and the recorder both do as they take a client on, or refuse one."""

from paintover.core.errors import PaintoverError
from paintover.wire import messages as m
from paintover.wire.addresses import TOKEN_SETTING, same_secret
from paintover.wire.headers import dump
from paintover.wire.outbox import Message

HEARTBEAT_S = 1.0


def check_token(hello: m.Hello, token: str | None, listener: str) -> None:
    """`listener` is what the message calls this end."""
    if token and not same_secret(hello.token, token):
        text = f"token: it is missing or wrong. Use the {listener}'s {TOKEN_SETTING}."
        raise PaintoverError(text, code="token", field="token")


def error_message(error: PaintoverError) -> Message:
    return [dump(m.Error(code=error.code, message=str(error), field=error.field, index=error.index))]
