"""What the voice parts make of the events that the engine really sends."""

import asyncio

from support.engine import Client
from support.hearing import Device, hear_tones

from sayso.agents import engine
from sayso.voice.reading_aloud import ReadingAloud
from sayso.voice.transcriber import Utterance


class Microphone(Device):
    async def close(self):
        pass


def aloud(turn):
    reading = ReadingAloud()
    for event in turn:
        reading.observe(event)
    return reading.take(chinese=False)


async def test_only_the_read_that_was_asked_for_and_approved_is_spoken(workspace):
    async with Client(workspace, "Milk.", files={"todo.md": "- buy milk\n", "b.md": "Ask Okafor.\n"}) as sayso:
        assert aloud(await sayso.ask("Read todo.md", approve=False)) == []
        assert aloud(await sayso.ask("Read me my to do list.")) == ["buy milk"]
        assert aloud(await sayso.ask("Summarize b.md")) == []
        assert "Okafor" in sayso.engine._ears._transcriber.vocabulary.hints("en")


async def test_a_dictation_shows_its_words_and_where_they_went(workspace, monkeypatch):
    hear_tones(monkeypatch)
    monkeypatch.setattr(engine, "Devices", lambda settings: Microphone())
    async with Client(workspace, senses="devices") as sayso:
        await sayso.ask("/dictate")
        sayso.engine._requests.spoken(asyncio.sleep(0, Utterance("Dear Sam")))
        assert (await sayso.finish()).notices == "Sent to the clipboard: “Dear Sam”"
