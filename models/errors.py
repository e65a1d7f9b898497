"""The one kind of error that users are meant to read."""


class LipspotError(Exception):
    """A failure with a stable `code` and a `detail` sentence that names the cause and the cure."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
