"""What the shared scenarios cannot say. tests/db/sdk/python.test.ts runs this against a real server."""

import asyncio
import os
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from types import SimpleNamespace
from uuid import uuid4

import deedbook

guard_refund = lambda **options: deedbook.guard("payments", operation="create_refund", **options)  # noqa: E731


def small():
    return {"payment_id": f"pi_{uuid4().hex[:8]}", "amount": 100, "currency": "USD"}


def approve(action_id, edits=None):
    approver = deedbook.Deedbook(key=os.environ["DEEDBOOK_APPROVER"], spool_dir="approver")._link.transport
    decision = {"decision": "approved", "input_hash": deedbook.action(action_id)["input_hash"], "edits": edits or {}}
    approver.request(f"/actions/{action_id}/decision", decision)


@dataclass(frozen=True)
class Line:
    price: Decimal
    due: date


class Plain(unittest.TestCase):
    def test_an_edit_keeps_the_types_and_leaves_the_callers_objects(self):
        bill = deedbook.guard("bill")(lambda lines, note="none": (lines, note))
        lines = (Line(Decimal("9.50"), date(2030, 1, 1)),)
        pending = bill(lines)
        approve(pending.action_id, {"input.lines.0.price": "4.25", "input.lines.0.due": "2030-02-01"})
        outcome = deedbook.resume(pending.action_id, {"lines": lines})
        self.assertEqual(outcome.output, ((Line(Decimal("4.25"), date(2030, 2, 1)),), "none"))
        self.assertEqual(lines[0].price, Decimal("9.50"))

    def test_an_edit_that_the_type_refuses_runs_nothing(self):
        bill = deedbook.guard("bill")(lambda line: self.fail("It ran."))
        for path in ("input.line.price", "input.line.due"):
            line = Line(Decimal(len(path)), date(2030, 1, 1))
            pending = bill(line)
            approve(pending.action_id, {path: "tomorrow"})
            outcome = bill.resume(pending.action_id, line)
            self.assertEqual((outcome.status, outcome.retryable), ("failed", False))
            self.assertIn(f'{path} to "tomorrow"', outcome.message)

    def test_ids_that_a_double_would_round_stay_apart(self):
        ban = deedbook.guard("ban")(lambda user_id: user_id)
        with deedbook.context(conversation_id=uuid4().hex):
            first, second = ban(2**60), ban(2**60 + 1)
        self.assertNotEqual(first.action_id, second.action_id)
        approve(first.action_id, {"input.user_id": str(2**60 + 2)})
        self.assertEqual(ban.resume(first.action_id, 2**60).output, 2**60 + 2)

    def test_a_slip_in_the_decorator_is_refused_on_its_line(self):
        with self.assertRaisesRegex(TypeError, "at least brackets"):
            deedbook.guard(small)
        with self.assertRaisesRegex(TypeError, "timeout is not one of .*timeout_ms"):
            deedbook.guard("refund", timeout=5)

    def test_what_cannot_be_shown_is_refused_by_name(self):
        refund = guard_refund()(lambda **input: self.fail("It ran."))
        for extra, words in [({1}, "is a set"), (float("nan"), "is nan"), ({1: 1, "1": 2}, "is a dict")]:
            with self.assertRaisesRegex(TypeError, f"input.extra {words}"):
                refund(**small(), extra=extra)

    def test_a_method_runs_on_the_callers_thread_with_what_is_ignored(self):
        class Shop:
            @guard_refund(ignore=["lock"])
            def refund(self, lock, payment_id, amount, currency):
                return self, lock, threading.current_thread()

        shop, lock = Shop(), threading.Lock()
        self.assertEqual(shop.refund(lock, **small()).output, (shop, lock, threading.current_thread()))

    def test_an_attempt_cannot_change_the_next_ones_input(self):
        seen = []

        @guard_refund()
        def refund(items, **input):
            seen.append(items.pop())
            if len(seen) == 1:
                raise deedbook.ToolError("not_accepted", "No connection")

        self.assertEqual(refund(["mug"], **small()).status, "done")
        self.assertEqual(seen, ["mug", "mug"])

    def test_racing_threads_pay_once(self):
        paid, input = [], small()
        refund = guard_refund()(lambda **input: paid.append(input)).using(action_id=uuid4().hex)
        with ThreadPoolExecutor(6) as pool:
            statuses = set(pool.map(lambda _: refund(**input).status, range(6)))
        self.assertEqual((statuses, paid), ({"done"}, [input]))

    def test_a_failed_response_and_a_coroutine_that_never_ran_are_no_success(self):
        refund = guard_refund()(lambda **input: SimpleNamespace(status_code=402, headers={}))
        self.assertEqual(refund(**small()).status, "failed")
        self.assertEqual(guard_refund()(lambda **input: asyncio.sleep(0))(**small()).status, "unknown")

    def test_a_circular_output_is_returned_whole_and_its_reference_recorded(self):
        output = {"id": "re_circle"}
        output["self"] = output
        outcome = guard_refund()(lambda **input: output)(**small())
        self.assertIs(outcome.output, output)
        self.assertEqual(outcome.reference, "re_circle")

    def test_observe_changes_nothing_and_records_in_a_forked_child(self):
        @deedbook.observe()
        def get_order(order_id):
            raise KeyError(deedbook.current_attempt().metadata["action_id"])

        def recorded_attempts():
            with self.assertRaises(KeyError) as raised:
                get_order("W1")
            deedbook.flush()
            return len(deedbook.action(raised.exception.args[0])["attempts"])

        self.assertEqual(recorded_attempts(), 1)
        if (child := os.fork()) == 0:
            try:
                os._exit(recorded_attempts())
            finally:
                os._exit(9)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 1)

    def test_a_carrier_takes_the_context_across_and_scopes_only_narrow(self):
        with deedbook.context(conversation_id="c", scopes=["a", "b"]):
            carrier, packed = deedbook.carry(), deedbook.current_context()
        with deedbook.with_carrier(carrier, job_id="j", scopes=["b", "c"]):
            self.assertEqual(deedbook.current_context(), {**packed, "job_id": "j", "scopes": ["b"]})

    def test_a_full_spool_counts_what_it_drops(self):
        warnings = []
        with tempfile.TemporaryDirectory() as folder:
            client = deedbook.Deedbook(key="dbk_wrong", spool_dir=folder, spool_mb=0.001, on_warning=warnings.append)
            client.message("customer", "x" * 2000)
            client.flush()
        self.assertRegex(warnings[0], "is full, so 1 of the latest events")


class Async(unittest.IsolatedAsyncioTestCase):
    async def test_a_slow_tool_is_cancelled_and_unknown(self):
        @guard_refund(timeout_ms=300)
        async def refund(**input):
            try:
                await asyncio.sleep(60)
            finally:
                cancelled.set()

        cancelled = asyncio.Event()
        self.assertEqual((await refund(**small())).status, "unknown")
        self.assertTrue(cancelled.is_set())

    async def test_an_attempt_outlives_its_cancelled_caller(self):
        began, may_end, input = asyncio.Event(), asyncio.Event(), small()

        @guard_refund()
        async def refund(**input):
            began.set()
            await may_end.wait()
            return {"id": "re_late"}

        named = refund.using(action_id=uuid4().hex)
        caller = asyncio.ensure_future(named(**input))
        await began.wait()
        caller.cancel()
        may_end.set()
        outcome = await named(**input)
        self.assertEqual((outcome.replayed, outcome.reference), (True, "re_late"))

    async def test_a_queued_call_has_no_timeout(self):
        @guard_refund(timeout_ms=1000)
        async def refund(**input):
            await asyncio.to_thread(deedbook.current_attempt().queued, "re_queued")
            await asyncio.sleep(1.1)
            return {"id": "re_queued"}

        outcome = await refund(**small())
        self.assertEqual((outcome.status, outcome.replayed), ("done", False))
