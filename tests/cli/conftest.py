import asyncio

import pytest
from support.engine import learned
from support.processes import MockOllama


@pytest.fixture
def ollama():
    # Learning the examples is then no part of any wait.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(learned())
    with MockOllama() as server:
        yield server
