"""Puts Deedbook's gate in front of an agent's tools."""

from ._client import Deedbook, Guarded, default_client
from ._context import carry, context, current_context, with_carrier
from ._errors import DeedbookDown, DeedbookError
from ._outcome import Outcome
from ._tool import Attempt, Inquiry, current_attempt
from ._verdict import ToolError, Verdict, verdict_of_http

guard = default_client.guard
observe = default_client.observe
resume = default_client.resume
aresume = default_client.aresume
action = default_client.action
reopen = default_client.reopen
receipt = default_client.receipt
record = default_client.record
message = default_client.message
handoff = default_client.handoff
flush = default_client.flush

__all__ = [
    "Attempt",
    "Deedbook",
    "DeedbookDown",
    "DeedbookError",
    "Guarded",
    "Inquiry",
    "Outcome",
    "ToolError",
    "Verdict",
    "action",
    "aresume",
    "carry",
    "context",
    "current_attempt",
    "current_context",
    "flush",
    "guard",
    "handoff",
    "message",
    "observe",
    "receipt",
    "record",
    "reopen",
    "resume",
    "verdict_of_http",
    "with_carrier",
]
