import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ._courier import Courier
from ._folder import Folder
from ._ids import derived_id
from ._outbox import Outbox
from ._rules import ToolRules
from ._spool import MEGABYTE, Spool
from ._transport import Transport


@dataclass(frozen=True)
class Settings:
    url: str | None
    key: str | None
    spool_dir: str | Path | None
    spool_mb: float | None
    timeout_ms: float
    on_warning: Callable[[str], None] | None


def _spool_bytes(given: float | str) -> float:
    try:
        if float(given) > 0:
            return float(given) * MEGABYTE
    except ValueError:
        pass
    raise ValueError(f'The spool\'s size must be a number of megabytes, not "{given}".')


class Link:
    """One process's means of reaching Deedbook."""

    def __init__(self, settings: Settings) -> None:
        env = os.environ.get
        url = (settings.url or env("DEEDBOOK_URL") or "http://127.0.0.1:3000").rstrip("/")
        key = (settings.key or env("DEEDBOOK_KEY") or "").strip()
        state_home = env("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        # The default folder is the key's own, so that one workspace's reports never reach another.
        own_folder = Path(state_home, "deedbook-sdk", derived_id("spool", url, key))
        folder = Folder(Path(settings.spool_dir or env("DEEDBOOK_SPOOL") or own_folder))
        warn = settings.on_warning or logging.getLogger("deedbook").warning
        spool = Spool(folder, _spool_bytes(settings.spool_mb or env("DEEDBOOK_SPOOL_MB") or 256), warn)

        self.pid = os.getpid()
        self.transport = Transport(url, key, settings.timeout_ms)
        self.rules = ToolRules(self.transport, folder)
        self.outbox = Outbox(Courier(self.transport, warn), self.rules, spool)
