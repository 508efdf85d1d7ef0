"""Waiting for something to become true, instead of sleeping for a guessed time."""

import asyncio
import time

# Only a failing test ever waits this long.
PATIENCE = 120


def wait_until(condition, what, timeout=PATIENCE):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return result


async def eventually(condition, timeout=PATIENCE):
    async with asyncio.timeout(timeout):
        while not condition():
            await asyncio.sleep(0.005)
