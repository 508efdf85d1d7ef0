"""Inside the sound station. A connection can ask for sound in and sound out, and for nothing else."""

import asyncio
import contextlib
import json
import os
import socket
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import SaysoError
from .frames import FROM_SAYSO, MAX_PAYLOAD, VERSION, BadFrame, Frame, Kind, read_frame
from .soundcard import Soundcard

MAX_CONNECTIONS = 32
MAX_STREAMS = 4
MAX_QUEUED_CHUNKS = 256


class Stream(NamedTuple):
    task: asyncio.Task[None]
    # Takes each SOUND payload, then an empty one for END.
    take: Callable[[bytes], None]


class Connection:
    def __init__(self, soundcard: Soundcard, writer: asyncio.StreamWriter) -> None:
        self._soundcard = soundcard
        self._writer = writer
        self._streams: dict[int, Stream] = {}

    async def serve(self, reader: asyncio.StreamReader, *, lent: bool) -> None:
        try:
            with contextlib.suppress(EOFError, OSError, asyncio.QueueFull):
                await self._greet(lent)
                while True:
                    self._obey(await read_frame(reader, FROM_SAYSO))
        finally:
            for stream in self._streams.values():
                stream.task.cancel()
            self._writer.close()

    async def _greet(self, lent: bool) -> None:
        hello: dict[str, Any] = {"version": VERSION, "name": socket.gethostname().partition(".")[0]}
        try:
            if not lent:
                hello["inputs"] = (await self._soundcard.inputs())[:40]
            microphone = await self._soundcard.microphone()
            if not lent:
                hello["name"] = microphone
        except SaysoError as error:
            hello |= {"problem": error.problem, "advice": error.advice[:1000]}
        await self._send(Frame(Kind.HELLO, payload=json.dumps(hello, ensure_ascii=False).encode()))

    def _obey(self, frame: Frame) -> None:
        stream = self._streams.get(frame.stream)
        if frame.kind in (Kind.RECORD, Kind.PLAY):
            if stream or len(self._streams) >= MAX_STREAMS:
                raise BadFrame("too many streams")
            self._start(frame)
        elif stream and frame.kind is Kind.CANCEL:
            self._streams.pop(frame.stream).task.cancel()
        elif stream:
            stream.take(frame.payload)

    def _start(self, frame: Frame) -> None:
        if frame.kind is Kind.RECORD:
            finish = asyncio.Event()
            self._run(frame.stream, self._record(frame.stream, finish), lambda _: finish.set())
        else:
            chunks = asyncio.Queue[bytes](MAX_QUEUED_CHUNKS)
            self._run(frame.stream, self._soundcard.play(chunks, int.from_bytes(frame.payload)), chunks.put_nowait)

    def _run(self, number: int, work: Coroutine[Any, Any, None], take: Callable[[bytes], None]) -> None:
        def report(task: asyncio.Task[None]) -> None:
            if not task.cancelled():
                self._streams.pop(number, None)
                error = task.exception()
                last = (
                    Frame(Kind.FAILED, number, str(error).encode()[:MAX_PAYLOAD]) if error else Frame(Kind.END, number)
                )
                self._writer.write(last.encode())

        self._streams[number] = Stream(asyncio.create_task(work), take)
        self._streams[number].task.add_done_callback(report)

    async def _record(self, number: int, finish: asyncio.Event) -> None:
        async with contextlib.aclosing(self._soundcard.record(finish)) as chunks:
            async for pcm, dropped in chunks:
                if dropped:
                    await self._send(Frame(Kind.OVERFLOW, number))
                await self._send(Frame(Kind.SOUND, number, pcm))

    async def _send(self, frame: Frame) -> None:
        self._writer.write(frame.encode())
        # The microphone is not left open for a peer that has stopped reading.
        async with asyncio.timeout(5):
            await self._writer.drain()


async def serve(listener: socket.socket, soundcard: Soundcard, *, lent: bool) -> asyncio.Server:
    room = asyncio.Semaphore(MAX_CONNECTIONS)

    async def on_connection(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async with room:
            await Connection(soundcard, writer).serve(reader, lent=lent)

    return await asyncio.start_unix_server(on_connection, sock=listener)


async def _main(descriptor: str, microphone: str, mode: str) -> None:
    listener = socket.socket(fileno=int(descriptor))
    path = Path(listener.getsockname())
    await serve(listener, Soundcard(microphone), lent=mode == "lent")
    # Standard input ends when the parent does, however it ends.
    await asyncio.to_thread(sys.stdin.read)
    path.unlink(missing_ok=True)
    # PortAudio's own shutdown can hang on a device that has gone.
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(_main(*sys.argv[1:]))
