"""The Python client of tests/scenarios. With the argument `async`, its tools are coroutines."""

import asyncio
import json
import os
import signal
import sys
import traceback
from urllib.request import ProxyHandler, build_opener

import deedbook

IS_ASYNC = "async" in sys.argv


def ask(path, body):
    with build_opener(ProxyHandler({})).open(destination + path, json.dumps(body).encode()) as response:
        return json.load(response)


def run(**input):
    attempt = deedbook.current_attempt()
    told = ask("/run", {"input": input, "key": attempt.idempotency_key, "metadata": attempt.metadata})
    if "crash" in told:
        os.kill(os.getpid(), signal.SIGKILL)
    if "error" in told:
        raise ConnectionError(told["error"])
    if "result" in told:
        raise deedbook.ToolError(told.pop("result"), told.pop("message"), **told)
    return told


def check(input, inquiry):
    return ask("/check", {"metadata": inquiry.metadata})


async def run_async(**input):
    return await asyncio.to_thread(run, **input)


async def check_async(input, inquiry):
    return await asyncio.to_thread(check, input, inquiry)


def classify(output):
    return deedbook.Verdict("pending", reference=output["id"]) if output.get("queued") else None


def call(name, input, options, fields, resume=None):
    checker = (check_async if IS_ASYNC else check) if options.pop("check", True) else None
    guard = client.guard(**name, check=checker, classify=classify, **options)
    tool = guard(run_async if IS_ASYNC else run).using(**fields)
    outcome = tool.resume(resume, **input) if resume else tool(**input)
    return (asyncio.run(outcome) if IS_ASYNC else outcome).to_json()


for line in sys.stdin:
    command, answer = json.loads(line), {}
    try:
        if settings := command.get("open"):
            destination = settings["destination"]
            client = deedbook.Deedbook(
                url=settings["url"], key=settings["key"], spool_dir=settings["spool"], on_warning=id
            )
        elif "flush" in command:
            client.flush()
        else:
            answer = {"outcome": call(**command)}
    except Exception as error:
        answer = {"throws": type(error).__name__, "error": traceback.format_exc()}
    print(json.dumps(answer), flush=True)
