"""One Whisper model, called below `transcribe` so that a short clip need not pay for a 30 s window."""

# pyright: reportUnknownMemberType=false

import logging
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import SaysoError
from .runtime import load_runtime
from .sound import RATE, Samples

# Below 10 s the model starts to repeat itself.
_SHORT_WINDOW_S = 10
FULL_WINDOW_S = 30
_PROMPT_TOKENS = 200
# A phrase three times, a syllable six times, or the whole sentence begun again.
_REPEATS = re.compile(r"(?i:(.{8,}?)\W*\1\W*\1|(\D{1,7}?)\2{5})|^\W*(.{6,}?)[.?!。？！]? ?\3\W*$")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """One way of hearing a clip."""

    text: str
    language: str
    # The log probability of the whole text.
    log_odds: float
    tokens: int
    no_speech: float
    looped: bool

    @property
    def confidence(self) -> float:
        """The mean log probability of a token, counting the one that ends the text."""
        return self.log_odds / (self.tokens + 1)


@dataclass(frozen=True)
class Encoded:
    states: Any
    seconds: float
    full_window: bool


class Whisper:
    def __init__(self, folder: Path) -> None:
        """Loads and warms the model, on a GPU if one really works. Blocks."""
        if load_runtime().get_cuda_device_count():
            try:
                self._load(folder, "cuda")
                return
            except (RuntimeError, ValueError) as error:
                log.info("The GPU is not usable: %s", error)
        try:
            self._load(folder, "cpu")
        except Exception as error:
            raise SaysoError(
                f"Could not load the speech model in {folder}: {error}.", "Remove that folder and run `sayso setup`."
            ) from error

    def _load(self, folder: Path, device: str) -> None:
        import psutil
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer
        from threadpoolctl import ThreadpoolController

        threads = psutil.cpu_count(logical=False) or 1
        if sys.platform == "linux":
            threads = min(threads, len(os.sched_getaffinity(0)))
        self._stock: Any = WhisperModel(
            str(folder), device=device, compute_type="int8", cpu_threads=threads, local_files_only=True
        )
        self._model = self._stock.model
        self._threads: Any = ThreadpoolController()
        self.languages: list[str] = self._stock.supported_languages
        self._tokenizer: Any = Tokenizer(self._stock.hf_tokenizer, self._model.is_multilingual, "transcribe", "en")
        # Whisper's own list of banned symbols includes those that names are made of.
        self._banned = [
            token for token in self._tokenizer.non_speech_tokens if self._tokenizer.decode([token]) not in ("_", "/")
        ] + list(range(self._tokenizer.sot, self._tokenizer.timestamp_begin))
        self.decode(self.encode(np.zeros(0, np.float32)), "en")

    def is_common(self, word: str) -> bool:
        """Whether the word is common enough to have a token of its own."""
        spellings = (f" {word}", f" {word.lower()}", f" {word.title()}") if word.isascii() else (word,)
        return any(len(self._tokenizer.encode(spelling)) == 1 for spelling in spellings)

    def encode(self, samples: Samples, window_s: int = _SHORT_WINDOW_S) -> Encoded:
        # A word at the very start of the window is often misheard.
        samples = np.pad(samples, (RATE // 5, 0))
        seconds = len(samples) / RATE
        columns = round(100 * min(max(window_s, seconds + 1), FULL_WINDOW_S))
        # NumPy's threads would go on spinning afterwards, on the cores that the encoder needs.
        with self._threads.limit(limits=1, user_api="blas"):
            features = self._stock.feature_extractor(samples, padding=800)[:, :columns]
        # Every column of the padding is the same, so only the first few were computed.
        features = np.pad(features, ((0, 0), (0, columns - features.shape[1])), mode="edge")
        return Encoded(self._stock.encode(features), seconds, window_s == FULL_WINDOW_S)

    def language_odds(self, sound: Encoded) -> dict[str, float]:
        return {token[2:-2]: odds for token, odds in self._model.detect_language(sound.states)[0]}

    def decode(self, sound: Encoded, language: str, prompt: str = "", beams: int = 1) -> list[Reading]:
        """One reading for each beam, the likeliest first."""
        tokenizer = self._tokenizer
        start = [tokenizer.sot_prev, *tokenizer.encode(f" {prompt}")[-_PROMPT_TOKENS:]] if prompt else []
        start.append(tokenizer.sot)
        if self._model.is_multilingual:
            start += [tokenizer.tokenizer.token_to_id(f"<|{language}|>"), tokenizer.transcribe]
        start.append(tokenizer.no_timestamps)
        cap = min(12 + int(sound.seconds * 12), 220)
        result = self._model.generate(
            sound.states,
            [start],
            beam_size=beams,
            num_hypotheses=beams,
            # Whisper's usual scores are means, which favour a reading that goes on repeating itself.
            length_penalty=0,
            # CTranslate2 writes at most half of this many tokens.
            max_length=min(max(2 * cap, len(start) + cap), 448),
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=self._banned,
        )[0]
        readings: list[Reading] = []
        for tokens, log_odds in zip(result.sequences_ids, result.scores, strict=True):
            text = tokenizer.decode(tokens).replace("\ufffd", "").strip()
            looped = has_looped(text, len(tokens) / cap, sound.full_window)
            readings.append(Reading(text, language, log_odds, len(tokens), result.no_speech_prob, looped))
        return readings


def has_looped(text: str, length: float, full_window: bool) -> bool:
    """`length` is a share of the most that fits in the time. People repeat themselves too, so that is no proof."""
    return length >= 1 or (bool(_REPEATS.search(text)) and (length > 0.5 or not full_window))
