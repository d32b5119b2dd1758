"""Prints the median milliseconds of a guarded call whose function does nothing: plain, then async."""

import asyncio
import json
import secrets
import statistics
import time

import deedbook

WARM_UPS, CALLS = 100, 300
guard = deedbook.guard("payments", operation="create_refund")


@guard
def refund(payment_id: str, order_id: str, amount: int, currency: str) -> dict[str, str]:
    return {"id": f"re_{secrets.token_hex(12)}"}


@guard
async def refund_async(payment_id: str, order_id: str, amount: int, currency: str) -> dict[str, str]:
    return {"id": f"re_{secrets.token_hex(12)}"}


async def median_ms(is_async: bool) -> float:
    timings = []
    for number in range(WARM_UPS + CALLS):
        args = (f"pay_{secrets.token_hex(10)}", f"W{number}", 100 + number, "USD")
        began = time.perf_counter()
        outcome = await refund_async(*args) if is_async else refund(*args)
        timings.append((time.perf_counter() - began) * 1000)
        if outcome.status != "done":
            raise RuntimeError(f"A guarded call ended {outcome.status}.")
    return statistics.median(timings[WARM_UPS:])


print(json.dumps([asyncio.run(median_ms(is_async)) for is_async in (False, True)]))
