"""The speech models, for `sayso doctor` and `sayso setup`."""

from ..core.checks import Check
from ..core.errors import SaysoError
from ..core.events import Emit
from ..core.settings import Settings
from .transcriber import quick_model
from .whisper import Whisper
from .whisper_files import install, installed

_PART = "Speech model"


def check(settings: Settings) -> list[Check]:
    return [_check(name, settings.language) for name in _models(settings)]


def prepare(settings: Settings, emit: Emit) -> None:
    for name in _models(settings):
        install(name, emit)


def _models(settings: Settings) -> list[str]:
    return list(dict.fromkeys((settings.speech_model, quick_model(settings))))


def _check(name: str, language: str) -> Check:
    try:
        if not (folder := installed(name)):
            return Check(_PART, False, f"Whisper {name} is not downloaded", "Run `sayso setup`.")
        whisper = Whisper(folder)
    except SaysoError as error:
        return Check(_PART, False, error.problem, error.advice)
    if language not in ("auto", *whisper.languages):
        return Check(_PART, False, f"Whisper {name} has no language {language}", "Set language to auto, en or zh.")
    return Check(_PART, True, f"Whisper {name}")
