"""A call's logic is written once, as coroutines. A runtime says what waiting means: to block, or to yield."""

import asyncio
import contextvars
import inspect
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
Work = Coroutine[Any, Any, T]


def is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def run_now(work: Work[T]) -> T:
    """Runs a coroutine of the blocking runtime, which never suspends, on the caller's own thread."""
    try:
        work.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("A synchronous call tried to wait for an event loop.")


class Runtime:
    """Blocks. The tool stays on the caller's thread, with its transaction and locals, so nothing can interrupt it."""

    async def wait_for(self, blocking: Callable[..., T], *args: Any) -> T:
        return blocking(*args)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("A plain function returned a coroutine, which was not run. Define it with `async def`.")
        return result

    async def within(self, seconds: float, work: Work[T], has_no_limit: Callable[[], bool] = bool) -> T | None:
        """None if the time ran out first."""
        return await work

    async def to_its_end(self, work: Work[T]) -> T:
        return await work


class AsyncRuntime(Runtime):
    def __init__(self) -> None:
        # The event loop holds its tasks only weakly.
        self._tasks: set[asyncio.Task[Any]] = set()

    async def wait_for(self, blocking: Callable[..., T], *args: Any) -> T:
        future: Future[T] = Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(blocking(*args))
                except BaseException as error:
                    future.set_exception(error)

        # Not the loop's executor, which a few calls that wait for a person would fill.
        threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
        return await asyncio.wrap_future(future)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if is_async(function):
            return await function(*args, **kwargs)
        result = await self.wait_for(lambda: function(*args, **kwargs))
        return await result if inspect.isawaitable(result) else result

    async def within(self, seconds: float, work: Work[T], has_no_limit: Callable[[], bool] = bool) -> T | None:
        task = self._start(work)
        await asyncio.wait([task], timeout=seconds)
        if task.done() or has_no_limit():
            return await task
        task.cancel()
        return None

    async def to_its_end(self, work: Work[T]) -> T:
        """If the caller is cancelled the work goes on, so that its result is known."""
        return await asyncio.shield(self._start(work))

    def _start(self, work: Work[T]) -> "asyncio.Task[T]":
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


BLOCKING = Runtime()
ASYNC = AsyncRuntime()
