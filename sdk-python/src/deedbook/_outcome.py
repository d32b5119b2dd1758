"""The server words each outcome. Here are those that it cannot: while it is down, and of what only this call saw."""

from dataclasses import dataclass, fields
from typing import Any, Generic, Literal, TypeVar

from ._payload import Object, dumps, given, recordable
from ._tool import Ending

Output = TypeVar("Output", covariant=True)

NO_CLAIM = "Do not tell the customer that it is done."
UNKNOWN = f"It may or may not have taken effect. Do not try another way; the same call is safe to repeat. {NO_CLAIM}"
PENDING = f"The destination has accepted it, but it is not final. {NO_CLAIM}"
BLOCKED = f"This call was not run, because Deedbook, which must allow it, is not answering. Try again later. {NO_CLAIM}"


@dataclass(frozen=True)
class Outcome(Generic[Output]):
    """How a guarded call ended. `message` says so in words that can be handed to a model."""

    status: Literal["done", "pending", "unknown", "failed", "denied", "expired", "superseded", "blocked"]
    message: str
    action_id: str | None = None
    #: What the function returned or, if `replayed`, the stored and redacted result of an earlier call, as JSON.
    output: Output | None = None
    replayed: bool | None = None
    reference: str | None = None
    #: What an approver changed in the input, by path.
    edits: Object | None = None
    waiting_for: Literal["approval", "attempt", "destination"] | None = None
    retryable: bool | None = None
    fix: str | None = None
    retry_after_ms: int | None = None
    successor_id: str | None = None

    def to_json(self) -> Object:
        """The fields that are set, as JSON data."""
        return given(**{name: recordable(getattr(self, name)) for name in FIELDS})


FIELDS = [one.name for one in fields(Outcome)]


def _sentences(*parts: str | None) -> str:
    return " ".join(part if part.endswith((".", "!", "?")) else f"{part}." for part in parts if part)


def _edit_note(action: Object) -> str | None:
    changes = [f"{path} to {dumps(value)}" for path, value in (action.get("edits") or {}).items()]
    return f"The approver changed {', '.join(changes)}" if changes else None


def _identity(action: Object) -> Object:
    return {"action_id": action["action_id"], "edits": action.get("edits")}


def outcome_of_ending(action: Object, ending: Ending, error: str | None) -> Outcome[Any]:
    """The outcome by the tool's own word. `error` is the ending's, without its secrets."""
    base, verdict = _identity(action), ending.verdict
    if verdict.result == "succeeded":
        message = _sentences("Done", _edit_note(action))
        return Outcome("done", message, **base, replayed=False, reference=verdict.reference, output=ending.output)
    if verdict.result == "pending":
        return Outcome("pending", PENDING, **base, waiting_for="destination")
    if verdict.result == "timeout_unknown":
        return Outcome("unknown", _sentences(error, UNKNOWN), **base)
    message = _sentences("It did not take effect", error, verdict.fix)
    return Outcome("failed", message, **base, retryable=verdict.result != "rejected", fix=verdict.fix)


def outcome_of(action: Object, ending: Ending | None = None, told: Object | None = None) -> Outcome[Any]:
    """The outcome by the gate's word. `ending` is this call's last attempt, if it made one."""
    said = {name: value for name, value in (told or action["outcome"]).items() if name in FIELDS}
    if said["status"] == "done":
        said.update(replayed=True, output=action["output"])
        if ending and ending.verdict.result == "succeeded":
            said.update(replayed=False, output=ending.output, message=_sentences("Done", _edit_note(action)))
        elif ending:
            said["message"] = _sentences("Done: a status check confirmed it", action["consequence"], _edit_note(action))
    return Outcome(**{**said, **_identity(action)})


def blocked(action_id: str | None) -> Outcome[Any]:
    return Outcome("blocked", BLOCKED, action_id)
