import pytest

from sayso.core.settings import Settings
from sayso.memory.memory import Memory


@pytest.fixture
def emitted():
    return []


@pytest.fixture
async def open_memory(workspace, emitted):
    """Opens a Memory whose helper is down, as another Sayso would."""
    opened = []

    def open_one(folder=workspace, **settings):
        opened.append(Memory(Settings(**{"embedding_model": "none/none"} | settings), folder, emitted.append))
        return opened[-1]

    yield open_one
    for memory in opened:
        await memory.close()


@pytest.fixture
def memory(open_memory):
    return open_memory()
