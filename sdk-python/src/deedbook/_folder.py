import json
import os
import tempfile
from pathlib import Path
from typing import Any

from ._payload import dumps


class Folder:
    """JSON files that only their owner can read, each written whole or not at all. Processes may share them."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, name: str, value: object) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.path, prefix=".draft", delete=False) as draft:
            draft.write(dumps(value))
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, self.path / name)

    def read(self, name: str) -> Any:
        try:
            return json.loads((self.path / name).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def names(self, prefix: str) -> list[str]:
        return [file.name for file in self.path.glob(f"{prefix}*")]

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)
