import hashlib
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable

from ._errors import describe
from ._folder import Folder
from ._ids import random_id
from ._payload import Object, dumps
from ._secrets import FREE_FIELDS

MEGABYTE = 1024 * 1024
MOST_IN_MEMORY = 32 * MEGABYTE
# A name tells the parcel's size and whom it is about, so that one listing of the folder is all the index there is.
PREFIX = "python-parcel-"
NAME = re.compile(rf"{PREFIX}\d+-(\d+)-([\da-f.]+)_")


def _tag(id: str) -> str:
    return hashlib.sha256(id.encode(errors="replace")).hexdigest()[:10]


def _size_and_tags(name: str) -> tuple[int, list[str]]:
    match = NAME.match(name)
    return (int(match[1]), match[2].split(".")) if match else (0, [])


class Spool:
    """The parcels that Deedbook could not take yet. A parcel is `{path, report}` or `{events}`."""

    def __init__(self, folder: Folder, most_bytes: float, warn: Callable[[str], None]) -> None:
        self._folder = folder
        self._most_bytes = most_bytes
        self._warn = warn
        self._lock = threading.Lock()
        self._known: set[str] = set()
        self._by_tag: defaultdict[str, set[str]] = defaultdict(set)
        self._in_memory: dict[str, Object] = {}
        self._bytes = 0
        self._is_listed = False

    def add_report(self, parcel: Object, ids: Iterable[str], cause: BaseException) -> None:
        """A report is kept even in a full spool. There are few, since no attempt begins while Deedbook is down."""
        self._write(parcel, parcel, ids, cause)

    def add_events(self, batches: Iterable[tuple[str, list[Object]]], stripped: bool, cause: BaseException) -> None:
        """Takes each conversation's events. If not `stripped` they may hold secrets, so only ids reach the disk."""
        lost = 0
        for thread, events in batches:
            parcel = stored = {"events": events, "stripped": stripped}
            if not stripped:
                bare = [{name: event[name] for name in event.keys() - FREE_FIELDS} for event in events]
                stored = {"events": bare, "stripped": True}
            room = min(self._most_bytes, MOST_IN_MEMORY) if self._in_memory else self._most_bytes
            if self._bytes + len(dumps(parcel)) > room:
                lost += len(events)
            else:
                self._write(parcel, stored, [thread], cause)
        if lost:
            self._warn(f"The spool in {self._folder.path} is full, so {lost} of the latest events were not recorded.")

    def all(self) -> list[str]:
        """Every parcel's name, oldest first, those of other processes included."""
        try:
            for name in self._folder.names(PREFIX):
                self._learn(name)
        except OSError as error:
            self._warn(f"Could not use the spool: {error}")
        self._is_listed = True
        with self._lock:
            return sorted(self._known)

    def about(self, ids: Iterable[str]) -> list[str]:
        if not self._is_listed:
            self.all()
        with self._lock:
            return sorted({name for id in ids for name in self._by_tag.get(_tag(id), ())})

    def read(self, name: str) -> Object | None:
        """None if another process has sent it, or it cannot be read."""
        parcel: Object | None = None
        try:
            parcel = self._in_memory.get(name) or self._folder.read(name)
        except (OSError, ValueError):
            self._warn(f"Skipped {name}: it is unreadable.")
        if parcel is None:
            self._forget(name)
        return parcel

    def remove(self, name: str) -> None:
        try:
            self._folder.remove(name)
        except OSError as error:
            if name not in self._in_memory:
                self._warn(f"Could not use the spool: {error}")
        self._forget(name)

    def _write(self, parcel: Object, stored: Object, ids: Iterable[str], cause: BaseException) -> None:
        name = random_id(f"{PREFIX}{time.time_ns()}-{len(dumps(parcel))}-{'.'.join(map(_tag, ids))}") + ".json"
        was_empty = not self._known
        if stored is not parcel:
            self._in_memory[name] = parcel
        try:
            self._folder.write(name, stored)
            if was_empty:
                self._warn(f"Reports are waiting in {self._folder.path}. {describe(cause)}")
        except OSError as error:
            self._in_memory[name] = parcel
            self._warn(f"A report is waiting in memory only; set DEEDBOOK_SPOOL to a writable folder. {error}")
        self._learn(name)

    def _learn(self, name: str) -> None:
        size, tags = _size_and_tags(name)
        with self._lock:
            if name not in self._known:
                self._known.add(name)
                self._bytes += size
                for tag in tags:
                    self._by_tag[tag].add(name)

    def _forget(self, name: str) -> None:
        size, tags = _size_and_tags(name)
        with self._lock:
            self._in_memory.pop(name, None)
            if name in self._known:
                self._known.remove(name)
                self._bytes -= size
                for tag in tags:
                    self._by_tag[tag].discard(name)
                    if not self._by_tag[tag]:
                        del self._by_tag[tag]
