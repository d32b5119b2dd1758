import json
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import quote, urlsplit

from ._errors import DeedbookDown, DeedbookError, describe
from ._payload import Object, dumps

RETRY_PAUSES_S = (0.05, 0.25)
# Under Node's five seconds, after which the server closes an idle connection.
IDLE_S = 4.0


def action_path(action_id: str, rest: str = "") -> str:
    return f"/actions/{quote(action_id, safe='')}{rest}"


class Transport:
    """The HTTP API, for any thread. Every request is safe to repeat, so a lost one is sent again."""

    def __init__(self, url: str, key: str, timeout_ms: float) -> None:
        self._address = urlsplit(url)
        if self._address.scheme not in ("http", "https"):
            raise ValueError(f'Deedbook\'s URL must begin with http:// or https://, and "{url}" does not.')
        if not (key.isascii() and key.isprintable()):
            raise ValueError("Deedbook's key holds a character that no key has. Copy it again.")
        self._url = url
        self._headers = {"authorization": f"Bearer {key}", "content-type": "application/json"}
        self._timeout_s = timeout_ms / 1000
        self._idle: list[tuple[HTTPConnection, float]] = []

    def request(self, path: str, body: Object | None = None, wait_s: float = 0) -> Object:
        """A POST if there is a body. `wait_s` is how long the server may hold the request on purpose."""
        data = None if body is None else dumps(body).encode()
        deadline = time.monotonic() + self._timeout_s + wait_s
        pauses = list(RETRY_PAUSES_S)
        while True:
            try:
                return self._send(path, data, max(deadline - time.monotonic(), 0.001))
            except (OSError, HTTPException, ValueError) as error:
                if not pauses or time.monotonic() + pauses[0] >= deadline:
                    raise DeedbookDown(f"Deedbook at {self._url} is not answering: {describe(error)}") from None
                time.sleep(pauses.pop(0))

    def _connection(self, timeout_s: float) -> HTTPConnection:
        with suppress(IndexError):
            while True:
                connection, since = self._idle.pop()
                if connection.sock and time.monotonic() - since < IDLE_S:
                    connection.sock.settimeout(timeout_s)
                    return connection
                connection.close()
        kind = HTTPSConnection if self._address.scheme == "https" else HTTPConnection
        return kind(self._address.netloc, timeout=timeout_s)

    def _send(self, path: str, data: bytes | None, timeout_s: float) -> Object:
        connection = self._connection(timeout_s)
        try:
            connection.request("POST" if data else "GET", f"{self._address.path}/api/v1{path}", data, self._headers)
            response = connection.getresponse()
            status, text = response.status, response.read()
        except BaseException:
            connection.close()
            raise
        self._idle.append((connection, time.monotonic()))
        if status < 300:
            reply: Object = json.loads(text)
            return reply
        if status >= 500 or status in (408, 429):
            raise HTTPException(f"HTTP {status}")
        try:
            refusal = DeedbookError(status, json.loads(text)["error"])
        except (ValueError, LookupError, TypeError):
            message = f"{self._url} answered HTTP {status}. Is DEEDBOOK_URL right?"
            refusal = DeedbookError(status, {"code": "not_deedbook", "message": message})
        raise refusal
