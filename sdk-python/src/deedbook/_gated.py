import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ._context import context, context_in, in_context
from ._errors import DeedbookDown, DeedbookError
from ._ids import derived_id, random_id
from ._lease import Lease, ended
from ._link import Link
from ._observed import observe_call
from ._outcome import Outcome, blocked, outcome_of, outcome_of_ending
from ._payload import Object, UnfitEdit, given, recordable, to_json, with_edits
from ._status import ask_destination
from ._tool import Arguments, Ending, Tool, mark_span
from ._transport import action_path
from ._verdict import Verdict

POLL_MS = 200
FIRST_BACKOFF_MS = 100
LONGEST_POLL_S = 25
# Each refusal moves an action on. This bounds a call whose steps someone else keeps undoing.
MAX_REFUSALS = 10

Ended = Outcome[Any] | None


def by_own_word(link: Link, action: Object, ending: Ending) -> Outcome[Any]:
    error = ending.verdict.error
    return outcome_of_ending(action, ending, error and link.rules.strip_text(error))


class GatedCall:
    """One call of a guarded tool. It does only what the gate's `next` says, until there is an outcome."""

    def __init__(self, link: Link, tool: Tool, arguments: Arguments, options: Object) -> None:
        fields = dict(options)
        #: The gate's latest word. It is empty until the gate has answered.
        self.action: Object = {}
        self._link = link
        self._tool = tool
        self._runtime = tool.runtime
        self._arguments = arguments.copied()
        self._call_id = fields.pop("call_id", None)
        self._wait_until = time.monotonic() + fields.pop("wait_ms", tool.wait_ms) / 1000
        self._context = {name: recordable(value) for name, value in in_context(fields).items()}
        self._who = {
            name: self._context[name] for name in ("run_id", "job_id", "actor", "agent") if name in self._context
        }
        self._patience_ms = tool.patience_ms
        self._ending: Ending | None = None
        self._attempts = 0
        self._refusals = 0
        self._has_checked = False

    async def run(self, resumed_id: str | None = None) -> Outcome[Any]:
        try:
            outcome = await (self._resume(resumed_id) if resumed_id else self._propose(self._context.get("action_id")))
            while not outcome and self._refusals < MAX_REFUSALS:
                mark_span("action_id", self.action["action_id"])
                outcome = await self._step()
            return outcome or self._last_known()
        except Exception as error:
            # Once the tool has run, no error may hide how it ended.
            if not (self._ending or isinstance(error, DeedbookDown)):
                raise
        outcome = self._last_known()
        # An action that is resumed was waiting for something, and only the gate knows whether that has come.
        if outcome.status != "blocked" or not self._runs_when_down() or resumed_id:
            return outcome
        fields = {**self._context, **given(action_id=outcome.action_id)}
        action_id, ending = await observe_call(self._link, self._tool, self._arguments, fields)
        return by_own_word(self._link, {"action_id": action_id}, ending)

    async def awaits_person(self) -> bool:
        """Asks the gate without running anything. Asking twice about one call finds the same action."""
        try:
            if await self._propose(self._context.get("action_id")):
                return False
            while self.action["next"] == "await_approval" and await self._await_approval():
                pass
            # An edit may need a second person.
            while self.action["state"] == "superseded" and not await self._follow_edit():
                pass
        except DeedbookDown:
            return False
        return bool(self.action["next"] == "await_approval")

    def _runs_when_down(self) -> bool:
        when_down = self._tool.when_down
        return when_down == "run" if when_down else self._link.rules.is_read(self._tool.name)

    def _last_known(self) -> Outcome[Any]:
        """The best that can be said without the gate."""
        if self._ending:
            return by_own_word(self._link, self.action, self._ending)
        would_run = self.action.get("next", "begin") in ("begin", "retry")
        return blocked(self.action.get("action_id")) if would_run else outcome_of(self.action)

    async def _propose(self, action_id: str | None) -> Ended:
        """Returns an outcome only if the gate will hear no more of this input."""
        await self._runtime.wait_for(self._link.rules.load)
        await self._runtime.wait_for(self._catch_up, {**self._context, "action_id": action_id})
        request = {**self._context, **self._payload()}
        read_id = None if action_id else self._id_if_read()
        try:
            self.action = await self._post("/actions", {**request, **given(action_id=action_id or read_id)})
            # A read is made again, since its stored result is masked and may be stale.
            if read_id and self.action["next"] == "done":
                self.action = await self._post("/actions", {**request, "action_id": random_id("act")})
        except DeedbookError as error:
            return self._heed(error)
        return None

    async def _resume(self, action_id: str) -> Ended:
        action = await self._get(action_id)
        if (action["tool"], action["operation"]) != (self._tool.tool, self._tool.operation):
            raise TypeError(f"Action {action_id} is a call of {action['tool']}, so {self._tool.tool} cannot resume it.")
        try:
            self._arguments = replace(self._arguments, input=with_edits(self._arguments.input, action["edits"]))
        except UnfitEdit as error:
            # Not raised, which would stop a paused graph at every resume.
            return Outcome("failed", f"It was not run. {error}.", action_id, edits=action["edits"], retryable=False)
        await self._runtime.wait_for(self._catch_up, action)
        return await self._propose(action_id)

    async def _step(self) -> Ended:
        state, next = self.action["state"], self.action["next"]
        if state == "superseded":
            return await self._follow_edit()
        # A repeat asks too, so that the gate's refusal shows in the trace.
        is_repeat = (next == "done" or state == "started") and not (
            self._attempts or self._refusals or self._has_checked
        )
        may_attempt = state != "started" and next in ("begin", "retry", "wait")
        if is_repeat or (may_attempt and await self._back_off()):
            return await self._runtime.to_its_end(self._attempt())
        return None if await self._learn_more() else outcome_of(self.action, self._ending)

    async def _learn_more(self) -> bool:
        """False if there is nothing more to wait for or ask."""
        if self.action["next"] == "await_approval":
            return await self._await_approval()
        if self.action["next"] in ("check_status", "review"):
            return await self._check_status()
        if self.action["state"] != "started" or not await self._pause(POLL_MS):
            return False
        self.action = await self._get(self.action["action_id"])
        return True

    async def _back_off(self) -> bool:
        own_ms = FIRST_BACKOFF_MS * 2 ** (self._attempts - 1) if self._attempts else 0
        return self._attempts < self._tool.max_attempts and await self._pause(self.action["retry_after_ms"] or own_ms)

    async def _follow_edit(self) -> Ended:
        """Only an approver's edit is followed: any other successor holds somebody else's input."""
        successor_id = self.action["successor_id"]
        if successor_id and (await self._get(successor_id))["edits"]:
            return await self._resume(successor_id)
        return outcome_of(self.action)

    async def _await_approval(self) -> bool:
        wait_s = min(self._wait_until - time.monotonic(), LONGEST_POLL_S)
        if wait_s <= 0:
            return False
        # A person may take longer than a restart of Deedbook does.
        with suppress(DeedbookDown):
            self.action = await self._get(self.action["action_id"], wait_s)
        if self.action["next"] == "await_approval":
            await self._runtime.sleep(POLL_MS / 1000)
        return True

    async def _attempt(self) -> Ended:
        action = self.action
        # The rules are asked again, and a read may have ended while a person was deciding.
        await self._runtime.wait_for(self._catch_up, action)
        attempt_id, lease = random_id("att"), Lease(self._tool)
        asked = {**self._who, **self._tool.attempt_fields(), "attempt_id": attempt_id, "timeout_ms": lease.ms}
        try:
            grant = await self._post(action_path(action["action_id"], "/attempts"), {**asked, **self._payload()})
        except DeedbookError as error:
            self._refusals += 1
            return self._heed(error)
        except DeedbookDown as error:
            if action["next"] == "done":
                return outcome_of(action)
            # The grant may have been made. Left alone, its lease would run out and call for a needless review.
            unused = ended("not_accepted", "The grant never arrived, so nothing was sent.").report()
            await self._runtime.wait_for(self._link.outbox.finish_later, action, attempt_id, unused, error)
            raise

        mark_span("attempt_id", attempt_id)
        self._attempts += 1
        self._has_checked = False
        finish = partial(self._finish, action, attempt_id)
        with context(**{**context_in(self._context), "trace_id": grant["metadata"]["trace_id"]}):
            # Copied again, so that what one attempt does to its arguments does not reach the next.
            self._ending = await lease.run(self._arguments.copied(), grant, finish)
        finished = await self._runtime.wait_for(finish, self._ending)
        self.action = finished or action
        return None if finished else self._last_known()

    def _heed(self, error: DeedbookError) -> Ended:
        """Goes on from the action that a refusal describes. Anything but the gate's refusal is raised again."""
        action = error.reply.get("successor" if error.code == "payload_changed" else "action")
        if error.status != 409 or not action or error.code == "not_proposed":
            raise error
        self.action = action
        return outcome_of(action, told=error.reply["outcome"]) if "outcome" in error.reply else None

    def _finish(self, action: Object, attempt_id: str, ending: Ending) -> Object | None:
        return self._link.outbox.finish(action, attempt_id, {**self._who, **self._tool.name, **ending.report()})

    async def _check_status(self) -> bool:
        action = self.action
        if not self._tool.check and (action["state"] == "pending" or action["next"] == "review"):
            return False
        # Asking again is worthwhile only once "not found" can be believed.
        if self._has_checked and not (action["retry_after_ms"] and await self._pause(action["retry_after_ms"])):
            return False
        self._has_checked = True
        answer = await ask_destination(self._tool, self._arguments.copied().input, action)
        status, reference, reason = answer["status"], answer.get("reference"), answer.get("reason")
        if status == "pending" and action["state"] == "pending":
            return False
        if status in ("pending", "rejected"):
            self._ending = Ending(Verdict(status, reference, error=reason))
            attempt_id = action["attempts"][-1]["attempt_id"]
            finished = await self._runtime.wait_for(self._finish, action, attempt_id, self._ending)
            self.action = finished or action
            return False
        found = given(
            reason=recordable(reason),
            external_reference=reference and str(reference),
            external_request_id=recordable(answer.get("request_id")),
            output=recordable(answer.get("output")),
        )
        request = {**self._who, **self._tool.name, **found, "status": status}
        self.action = await self._post(action_path(action["action_id"], "/checks"), request)
        return True

    async def _pause(self, ms: float) -> bool:
        if ms > self._patience_ms:
            return False
        self._patience_ms -= ms
        if ms:
            await self._runtime.sleep(ms / 1000)
        return True

    def _catch_up(self, subject: Object) -> None:
        """Rules read earlier results, so none may be missing. A call that would run unasked had better still ask."""
        try:
            self._link.outbox.catch_up(subject)
        except (DeedbookDown, DeedbookError):
            if not self._runs_when_down():
                raise

    def _id_if_read(self) -> str | None:
        """The gate tells calls apart by their input, but never reads. Those need an id for a resent one to be one."""
        rules = self._link.rules
        if not rules.is_read(self._tool.name):
            return None
        if not self._call_id:
            return random_id("act")
        return derived_id("act", self._context["trace_id"], self._call_id, rules.strip(self._payload()))

    def _payload(self) -> Object:
        return {**self._tool.name, "input": to_json(self._arguments.input)}

    async def _get(self, action_id: str, wait_s: float = 0) -> Object:
        path = action_path(action_id, f"?wait={wait_s:.3f}")
        return await self._runtime.wait_for(self._link.transport.request, path, None, wait_s)

    async def _post(self, path: str, body: Object) -> Object:
        return await self._runtime.wait_for(self._link.transport.request, path, self._link.rules.strip(body))
