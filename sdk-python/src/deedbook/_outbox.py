import atexit
import os
import threading
import time
from collections import defaultdict
from datetime import datetime, timezone
from itertools import count
from urllib.parse import quote

from ._courier import Courier, packed
from ._errors import DeedbookDown, DeedbookError
from ._ids import random_id
from ._payload import Object, given, recordable
from ._rules import ToolRules
from ._spool import Spool
from ._transport import action_path

BATCH_DELAY_S = 0.02
RETRY_S = 5
NOT_SENT = (DeedbookDown, DeedbookError)


def _ids_of(subject: Object) -> list[str]:
    """The ids by which a call finds what must be in the log before it, widest first."""
    return [str(subject[name]) for name in ("conversation_id", "trace_id", "action_id") if subject.get(name)]


def _finish_path(action: Object, attempt_id: str) -> str:
    return action_path(action["action_id"], f"/attempts/{quote(attempt_id, safe='')}/finish")


class Outbox:
    """What the process owes Deedbook.

    A background thread and each call's own conversation send side by side, so that neither waits for the other. An
    event may therefore be sent twice, and its id makes that harmless.
    """

    def __init__(self, courier: Courier, rules: ToolRules, spool: Spool) -> None:
        self._courier = courier
        self._rules = rules
        self._spool = spool
        # An event stays here until it is in Deedbook or in the spool.
        self._queued: dict[int, Object] = {}
        self._numbers = count()
        self._flushing = threading.Lock()
        self._has_news = threading.Event()
        # True at first, since an earlier process may have left parcels.
        self._may_have_parcels = True
        self._pid = os.getpid()
        threading.Thread(target=self._keep_sending, name="deedbook-outbox", daemon=True).start()
        atexit.register(self._flush_at_exit)

    def record(self, event: Object) -> None:
        # Copied now, so that neither a later change nor a value that JSON cannot hold reaches the batch.
        copy = {name: value if isinstance(value, str) else recordable(value) for name, value in given(**event).items()}
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        self._queued[next(self._numbers)] = {"event_id": random_id("ev"), "occurred_at": now, **copy}
        self._has_news.set()

    def finish(self, action: Object, attempt_id: str, request: Object) -> Object | None:
        """Reports an attempt's end. Returns the action, or None if the report has to wait."""
        report = self._rules.strip(request)
        try:
            # The attempt's own earlier report, that it was queued, must not overtake this one.
            self.catch_up({"action_id": action["action_id"]})
            return self._courier.send_report(_finish_path(action, attempt_id), report)
        except NOT_SENT as error:
            self.finish_later(action, attempt_id, report, error)
            return None

    def finish_later(self, action: Object, attempt_id: str, report: Object, cause: BaseException) -> None:
        self._spool.add_report({"path": _finish_path(action, attempt_id), "report": report}, _ids_of(action), cause)
        self._may_have_parcels = True

    def catch_up(self, subject: Object) -> None:
        """Sends all that is owed about this conversation, trace or action, and raises if it cannot."""
        ids = set(_ids_of(subject))
        # Looked at before the spool, since an event may be on its way from here to there.
        own = {number: event for number, event in self._queued.copy().items() if ids.intersection(_ids_of(event))}
        parcels = self._spool.about(ids)
        if own or parcels:
            self._rules.load()
            self._send_parcels(parcels)
            self._send_queued(own)

    def flush(self) -> None:
        """Returns once all that was recorded so far is in Deedbook or in the spool."""
        with self._flushing:
            queued = self._queued.copy()
            parcels = []
            if self._may_have_parcels:
                self._may_have_parcels = False
                parcels = self._spool.all()
            try:
                if queued or parcels:
                    self._rules.load()
                    self._send_queued(queued)
                    self._send_parcels(parcels)
            except NOT_SENT as error:
                self._set_aside(error)

    def _send_queued(self, events: dict[int, Object]) -> None:
        self._courier.send_events(map(self._rules.strip, events.values()))
        for number in events:
            self._queued.pop(number, None)

    def _send_parcels(self, names: list[str]) -> None:
        for name in names:
            parcel = self._spool.read(name)
            if parcel is None:
                continue
            if "report" in parcel:
                self._courier.send_report(parcel["path"], parcel["report"])
            else:
                events = parcel["events"]
                self._courier.send_events(events if parcel["stripped"] else map(self._rules.strip, events))
            self._spool.remove(name)

    def _set_aside(self, cause: BaseException) -> None:
        """Spools the queue, each conversation by itself, so that a call has only its own to send."""
        queued, can_strip = self._queued.copy(), self._rules.known
        threads: defaultdict[str, list[Object]] = defaultdict(list)
        for event in queued.values():
            threads[next(iter(_ids_of(event)), "")].append(self._rules.strip(event) if can_strip else event)
        batches = [(thread, batch) for thread, events in threads.items() for batch in packed(events)]
        self._spool.add_events(batches, can_strip, cause)
        for number in queued:
            self._queued.pop(number, None)
        self._may_have_parcels = True

    def _keep_sending(self) -> None:
        while True:
            self.flush()
            self._has_news.wait(RETRY_S)
            time.sleep(BATCH_DELAY_S)
            self._has_news.clear()

    def _flush_at_exit(self) -> None:
        # A forked child inherits this handler, with its parent's sockets and locks.
        if os.getpid() == self._pid and self._queued:
            self.flush()
