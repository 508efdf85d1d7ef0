"""Audio files: WAV, MP3, M4A, FLAC, OGG and their like."""

import itertools
from pathlib import Path
from typing import Any

from ..core.errors import SaysoError
from .sound import MAX_RECORDING_MINUTES, RATE

_FORMATS = "wav,w64,mp3,mov,flac,ogg,matroska,aac,aiff,caf"


def read_audio(path: Path, minutes: int = MAX_RECORDING_MINUTES) -> bytes:
    """The file's sound as 16 kHz mono signed 16-bit samples. Blocks."""
    import av

    if not path.is_file():
        raise SaysoError(f"There is no audio file {path}.", "Check its name.")
    too_long = SaysoError(f"{path} is longer than {minutes} minutes.", "Split it.")
    library: Any = av
    resampler = library.AudioResampler(format="s16", layout="mono", rate=RATE)
    pcm = bytearray()
    try:
        # Playlists are left out of the formats, since they can name other files and addresses.
        with library.open(str(path.absolute()), options={"format_whitelist": _FORMATS}) as container:
            if (container.duration or 0) / library.time_base > minutes * 60:
                raise too_long
            for frame in itertools.chain(container.decode(audio=0), [None]):
                for block in resampler.resample(frame):
                    pcm += block.to_ndarray().tobytes()
                if len(pcm) > minutes * 60 * RATE * 2:
                    raise too_long
    except (library.FFmpegError, IndexError, ValueError) as error:
        raise SaysoError(f"Cannot read {path} as audio.", "Use a whole WAV, MP3, M4A, FLAC or OGG file.") from error
    return bytes(pcm)
