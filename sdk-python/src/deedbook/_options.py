"""The keyword arguments of the public functions, for type checkers and editors. docs/python.md explains them."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._payload import Object
from ._verdict import Verdict

if TYPE_CHECKING:
    from ._tool import Inquiry

Mode = Literal["gate", "observe"]


class Context(TypedDict, total=False):
    conversation_id: str | None
    trace_id: str | None
    run_id: str | None
    job_id: str | None
    tenant_id: str | None
    customer_id: str | None
    on_behalf_of: str | None
    actor: Object | None
    agent: Object | None
    scopes: list[str] | None


class CallOptions(Context, total=False):
    action_id: str
    request: str
    interpretation: str
    input_summary: str
    compensates: str
    metadata: Object
    wait_ms: float


class GuardOptions(TypedDict, total=False):
    operation: str
    check: Callable[[Object, "Inquiry"], Any] | None
    classify: Callable[[Any], Verdict | None]
    classify_error: Callable[[Exception], Verdict | None]
    ignore: Collection[str]
    timeout_ms: float
    wait_ms: float
    patience_ms: float
    max_attempts: int
    when_down: Literal["block", "run"]
    mode: Mode
    destination: str
    credential_id: str | Callable[[], str]
