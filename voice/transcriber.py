"""The speech models and the vocabulary together. Every method blocks, and one thread at a time may call them."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..core.errors import SaysoError
from ..core.events import Emit
from ..core.settings import Settings
from ..core.text import HAN
from .activity import Detector
from .recognition import Expectation, Words, join, recognize
from .sound import RATE
from .take import Clip, Take
from .vocabulary import Vocabulary
from .whisper import Whisper
from .whisper_files import install

_CONTEXT_CHARACTERS = 100
_BLOCK = 2 * RATE * 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Utterance:
    # Empty when nothing was said.
    text: str = ""
    language: str = "en"
    sure: bool = True
    # Words as heard, and the name that each became.
    resolved: dict[str, str] = field(default_factory=dict[str, str])
    # The microphone or link was lost, or the recording reached its limit.
    cut_off: bool = False


def quick_model(settings: Settings) -> str:
    """The model for live words and the wake phrase, which must not hold up the main one."""
    return settings.speech_model if settings.speech_model in ("tiny", "tiny.en", "base.en") else "base"


class Transcriber:
    def __init__(self, settings: Settings, emit: Emit) -> None:
        self.vocabulary = Vocabulary(settings)
        locale = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
        self.usual_language = "zh" if locale.startswith("zh") else "en"
        self._settings = settings
        self._emit = emit
        self._models: dict[str, Whisper] = {}

    def load(self, live: bool) -> None:
        Detector()
        self._main()
        if live:
            self._quick()
        self.vocabulary.resolve("你好")

    def words(
        self,
        clip: Clip,
        earlier: Sequence[Words],
        wanted: Callable[[], bool] = lambda: True,
        rough: bool = False,
        live: Words | None = None,
    ) -> Words | None:
        """The words of a clip that follows `earlier` ones, or None if they stopped being wanted."""
        model = self._quick() if rough else self._main()
        before = join(earlier[-2:])
        expected = Expectation(
            language=self._settings.language,
            usual=before.language if before.text else self.usual_language,
            hints=lambda language: self.vocabulary.hints(language, model.is_common),
            plausibility=self.vocabulary.plausibility,
            is_familiar=self.vocabulary.is_familiar,
            before=before.text[-_CONTEXT_CHARACTERS:],
            live=live or Words(),
        )
        return recognize(model, clip, expected, wanted, rough)

    def opening(self, clip: Clip, phrase: str) -> str:
        """The words of a clip that may begin with the wake phrase."""
        language = "zh" if re.search(f"[{HAN}]", phrase) else "en"
        words = recognize(self._quick(), clip, Expectation(language, hints=lambda _: f"{phrase}."))
        return words.text if words else ""

    def utterance(self, words: Words) -> Utterance:
        text, resolved = self.vocabulary.resolve(words.text)
        return Utterance(text, words.language, words.sure, resolved)

    def learn(self, heard: str, corrected: str) -> None:
        if heard != corrected:
            self.vocabulary.learn(heard, corrected, self._main().is_common)

    def transcribe(self, pcm: bytes) -> Utterance:
        detector, take = Detector(), Take()
        parts: list[Words] = []
        for start in range(0, len(pcm), _BLOCK):
            for frame in detector.feed(pcm[start : start + _BLOCK]):
                take.add(frame)
            while take.closed:
                parts.append(self.words(take.closed.popleft(), parts) or Words())
        if tail := take.tail():
            parts.append(self.words(tail, parts) or Words())
        return self.utterance(join(parts))

    def _main(self) -> Whisper:
        return self._model(self._settings.speech_model)

    def _quick(self) -> Whisper:
        name = quick_model(self._settings)
        try:
            return self._model(name)
        except SaysoError as error:
            log.warning("Live words will use the main speech model: %s", error)
            return self._models.setdefault(name, self._main())

    def _model(self, name: str) -> Whisper:
        if name not in self._models:
            in_use = (self._settings.speech_model, quick_model(self._settings))
            self._models = {kept: model for kept, model in self._models.items() if kept in in_use}
            self._models[name] = Whisper(install(name, self._emit))
        return self._models[name]
