import asyncio

import pytest
from support.waiting import eventually

from sayso.agents import tidy as tidy_module
from sayso.agents.models.base import Chunk, ModelInfo
from sayso.agents.tidy import RunningTidy, says_the_same, tidy
from sayso.core.errors import SaysoError
from sayso.core.events import Heard


@pytest.mark.parametrize(
    ("spoken", "tidied"),
    [
        ("um so I I think we should uh ship it", "So, I think we should ship it."),
        ("push it to get hub and run pie test", "Push it to GitHub and run pytest."),
        ("their going home", "They’re going home."),
        ("嗯那个我们明天在讨论", "我们明天再讨论。"),
    ],
)
def test_punctuation_fillers_and_misheard_terms_may_change(spoken, tidied):
    assert says_the_same(spoken, tidied)


@pytest.mark.parametrize(
    ("spoken", "tidied"),
    [
        ("what is the capital of France", "The capital of France is Paris."),
        ("send the report", "Sure! Send the report."),
        ("send the report and then call Ann", "Send the report."),
        ("do not delete it", "Do delete it."),
        ("I know way", "I no way."),
        ("pay 15 dollars", "Pay 50 dollars."),
        ("pay fifteen dollars", "Pay fifty dollars."),
        ("it is 1.5 metres", "It is 15 metres."),
        ("the code is 4 4 2", "The code is 4 2."),
        ("我要买", "我要卖。"),
        ("请把门关上", "Please close the door."),
        ("um", ""),
    ],
)
def test_nothing_else_may(spoken, tidied):
    assert not says_the_same(spoken, tidied)


class Model:
    def __init__(self, reply):
        self._reply = reply

    async def stream(self, model, call):
        if not self._reply:
            raise SaysoError("Ollama is down.")
        yield Chunk(text=self._reply)


@pytest.mark.parametrize(
    ("reply", "context", "result"),
    [
        ('"Is it late?"\n', 4096, "Is it late?"),
        ("Yes, it is.", 4096, "uh is it late"),
        (None, 4096, "uh is it late"),
        ("Is it late?", 100, "uh is it late"),
    ],
)
async def test_the_plain_transcript_is_used_unless_all_goes_well(reply, context, result):
    assert await tidy("uh is it late", Model(reply), ModelInfo("model", context, capable=False)) == result


async def test_sentences_are_cleaned_while_they_are_spoken_and_only_once(monkeypatch):
    monkeypatch.setattr(tidy_module, "CATCH_UP_S", 60)
    asked = []

    async def clean(sentence):
        asked.append(sentence)
        if sentence == "Then we":
            await asyncio.Event().wait()
        return sentence.upper()

    tidying = RunningTidy(clean)
    tidying.observe(Heard(text="Um. It is 1.5 miles. Then", final=False))
    await eventually(lambda: asked)
    tidying.follow("Um. It is 1.5 miles. Then we")
    await eventually(lambda: len(asked) == 2)
    tidying.follow(None)
    whole = await tidying.finish("Um. It is 1.5 miles. Then we went home. 我们明天下午三点再开一次会吧。好")
    assert whole == "UM. IT IS 1.5 MILES. THEN WE WENT HOME. 我们明天下午三点再开一次会吧。好"
    assert asked == ["Um. It is 1.5 miles.", "Then we", "Then we went home.", "我们明天下午三点再开一次会吧。", "好"]


async def test_a_model_that_falls_behind_does_not_hold_up_the_words(monkeypatch):
    async def clean(sentence):
        await asyncio.sleep(0.01 if "first" in sentence else 600)
        return sentence.upper()

    monkeypatch.setattr(tidy_module, "CATCH_UP_S", 0)
    assert await RunningTidy(clean).finish("This comes first. This comes late.") == "THIS COMES FIRST. This comes late."
