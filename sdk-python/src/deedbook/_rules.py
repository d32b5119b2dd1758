import math
import secrets
import time
from contextlib import suppress

from ._errors import DeedbookDown, DeedbookError
from ._folder import Folder
from ._payload import Object
from ._secrets import Secrets
from ._transport import Transport

FRESH_S = 30
SAVED = "python-rules.json"


class ToolRules:
    """What the catalogue says of each tool, and the stripping of secrets that follows from it."""

    def __init__(self, transport: Transport, folder: Folder) -> None:
        self._transport = transport
        self._folder = folder
        self._saved: Object | None = None
        self._tools: dict[tuple[str | None, str | None], Object] = {}
        self._secrets: Secrets | None = None
        self._loaded_at = -math.inf

    @property
    def known(self) -> bool:
        return self._secrets is not None

    def load(self) -> None:
        """Raises if Deedbook has never answered this process. Later, stale rules serve while Deedbook is down."""
        if time.monotonic() - self._loaded_at < FRESH_S:
            return
        try:
            self._fetch()
        except (DeedbookDown, DeedbookError):
            if not self.known:
                with suppress(OSError, ValueError, LookupError, TypeError):
                    # Until the workspace's key is known nothing is gated, so any key will do.
                    self._adopt(self._folder.read(SAVED), secrets.token_hex())
            if self._loaded_at == -math.inf:
                raise
        self._loaded_at = time.monotonic()

    def _fetch(self) -> None:
        config = self._transport.request("/client-config")
        if "secrets" not in config:
            message = "This Deedbook is older than the SDK. Upgrade the server first."
            raise DeedbookError(200, {"code": "not_deedbook", "message": message})
        rules = {"tools": config["tools"], "secrets": config["secrets"]}
        self._adopt(rules, config["digest_key"])
        if rules != self._saved:
            # Kept so that a process which starts during an outage knows its reads and its secret fields.
            with suppress(OSError):
                self._folder.write(SAVED, rules)
            self._saved = rules

    def _adopt(self, rules: Object, digest_key: str) -> None:
        self._tools = {(entry["tool"], entry.get("operation")): entry for entry in rules["tools"]}
        self._secrets = Secrets(rules["secrets"], digest_key)

    def _entry(self, name: Object) -> Object:
        tool = name.get("tool")
        return self._tools.get((tool, name.get("operation"))) or self._tools.get((tool, None), {})

    def is_read(self, name: Object) -> bool:
        return self._entry(name).get("kind") == "read"

    def strip(self, body: Object) -> Object:
        assert self._secrets, "Nothing may leave the process before the rules are known."
        return self._secrets.strip(body, self._entry(body).get("fields", {}))

    def strip_text(self, text: str) -> str | None:
        return self._secrets.strip_text(text) if self._secrets else None
