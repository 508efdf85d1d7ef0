"""What passes between Sayso and a sound station: a header, then a bounded payload.

The station speaks first, with HELLO. After that Sayso numbers each recording or playback, and every frame
names the one that it belongs to. The header and HELLO's `version` keep their form in every version.
"""

import asyncio
import enum
import struct
from collections.abc import Collection
from typing import NamedTuple

VERSION = 1
MICROPHONE_RATE = 16_000
SPEAKER_RATES = range(8_000, 48_001)
MAX_PAYLOAD = 8192

_HEADER = struct.Struct("!BIH")


class Kind(enum.IntEnum):
    HELLO = 1  # JSON that describes the station
    RECORD = 2
    PLAY = 3  # the sample rate, in two bytes
    SOUND = 4  # mono s16le samples
    END = 5  # from Sayso, finish; from the station, finished
    CANCEL = 6
    FAILED = 7  # why, in UTF-8
    OVERFLOW = 8  # the microphone dropped some sound


FROM_SAYSO = (Kind.RECORD, Kind.PLAY, Kind.SOUND, Kind.END, Kind.CANCEL)
FROM_STATION = (Kind.SOUND, Kind.END, Kind.FAILED, Kind.OVERFLOW)


class Frame(NamedTuple):
    kind: Kind
    stream: int = 0
    payload: bytes = b""

    def encode(self) -> bytes:
        return _HEADER.pack(self.kind, self.stream, len(self.payload)) + self.payload


class BadFrame(ConnectionError):
    """The other end broke the rules, which ends the connection."""


async def read_frame(reader: asyncio.StreamReader, expected: Collection[Kind]) -> Frame:
    """Raises EOFError or OSError once the connection is of no more use."""
    number, stream, length = _HEADER.unpack(await reader.readexactly(_HEADER.size))
    if number not in expected or not _fits(Kind(number), length):
        raise BadFrame(f"unexpected frame of kind {number} and length {length}")
    frame = Frame(Kind(number), stream, await reader.readexactly(length))
    if frame.kind is Kind.PLAY and int.from_bytes(frame.payload) not in SPEAKER_RATES:
        raise BadFrame("unplayable sample rate")
    return frame


def _fits(kind: Kind, length: int) -> bool:
    match kind:
        case Kind.SOUND:
            return 0 < length <= MAX_PAYLOAD and length % 2 == 0
        case Kind.HELLO | Kind.FAILED:
            return length <= MAX_PAYLOAD
        case Kind.PLAY:
            return length == 2
        case _:
            return length == 0
