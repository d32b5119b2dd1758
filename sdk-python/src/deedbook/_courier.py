from collections.abc import Callable, Iterable, Iterator

from ._errors import DeedbookError
from ._payload import Object, dumps
from ._transport import Transport

MOST_EVENTS = 1000
MOST_BYTES = 4 * 1024 * 1024


def packed(events: Iterable[Object]) -> Iterator[list[Object]]:
    """Cuts events into lists that each fit one request."""
    batch: list[Object] = []
    total = 0
    for event in events:
        size = len(dumps(event))
        if len(batch) == MOST_EVENTS or (batch and total + size > MOST_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(event)
        total += size
    if batch:
        yield batch


class Courier:
    """Takes stripped reports and events to Deedbook. A method raises only if they should be sent again later."""

    def __init__(self, transport: Transport, warn: Callable[[str], None]) -> None:
        self._transport = transport
        self._warn = warn

    def send_events(self, all: Iterable[Object]) -> None:
        for events in packed(all):
            try:
                rejected = self._transport.request("/events", {"events": events})["rejected"]
            except DeedbookError as error:
                self._give_up(error)
                continue
            for one in rejected:
                # A resumed run records its messages again, under the same ids but at a later time.
                if one["code"] != "event_id_conflict":
                    self._warn(f"Deedbook refused a {events[one['index']].get('event_type')} event: {one['message']}")

    def send_report(self, path: str, report: Object) -> Object | None:
        """Returns the action, unless Deedbook refused the report for good."""
        try:
            return self._transport.request(path, report)
        except DeedbookError as error:
            bare = {"result": report["result"]}
            if error.status in (400, 413, 422) and report != bare:
                # That the tool ran matters more than what it returned.
                self._warn(f"Deedbook refused the details of a report, so only its result was sent: {error}")
                return self.send_report(path, bare)
            was_never_granted = error.code == "not_found" and report["result"] == "not_accepted"
            if not was_never_granted:
                self._give_up(error)
            return None

    def _give_up(self, error: DeedbookError) -> None:
        # A wrong key or address can be put right, so only a refusal of the content itself is final.
        if error.status == 401 or error.code == "not_deedbook":
            raise error
        self._warn(f"Deedbook refused a report: {error}")
