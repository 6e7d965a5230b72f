"""The one exception type that users are meant to see."""


class PaintoverError(Exception):
    """A failure whose message names the cause and the remedy.

    `code` is one of the protocol's error codes, `field` the part of a message at fault, and `index` the frame.
    """

    def __init__(self, message: str, *, code: str = "invalid", field: str | None = None, index: int | None = None):
        super().__init__(message)
        self.code = code
        self.field = field
        self.index = index
