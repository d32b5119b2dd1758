from typing import Any


class DeedbookError(Exception):
    """Deedbook refused a request: a wrong key, a bad input, an unknown id. Never raised once a tool has run."""

    def __init__(self, status: int, reply: dict[str, Any]) -> None:
        super().__init__(status, reply)
        self.status = status
        self.reply = reply
        self.code: str = reply["code"]

    def __str__(self) -> str:
        return str(self.reply["message"])


class DeedbookDown(Exception):
    """Deedbook could not be reached, or could not serve the request in time."""


def describe(error: BaseException) -> str:
    text = str(error) or type(error).__name__
    return f"{text} ({error.__cause__})" if error.__cause__ else text
